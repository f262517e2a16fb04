"""Has Thunder note the user's line and the module of each call that it traces.

By itself it notes the innermost line, which may be PyTorch's or its own.
"""

import dis
from typing import Any

import torch
from thunder.core.interpreter import unwrap

from .places import ROLES, Role


class _Positions(dis.Positions):
    #: The path from the outermost module that Thunder is tracing.
    module: str | None = None


def _find_module(frames: list[Any]) -> str | None:
    owners = [unwrap(x.localsplus[0]) for x in frames if x.code.co_name == "forward"]
    modules = [owner for owner in owners if isinstance(owner, torch.nn.Module)]
    if not modules:
        return None
    paths: dict[int, str] = {
        id(module): path for path, module in modules[0].named_modules()
    }
    return next(paths[id(x)] for x in reversed(modules) if id(x) in paths)


def locate_call(original: Any, context: Any) -> tuple[str | None, Any]:
    """Stands in for a method of the interpreter's context."""
    file, positions = original(context)
    frames = context.frame_stack
    for role in Role.LIBRARY, Role.USER:
        for frame in frames:
            if ROLES[frame.code.co_filename] is role:
                file, positions = frame.code.co_filename, frame.positions
    if positions is not None:
        positions = _Positions(*positions)
        positions.module = _find_module(frames)
    return file, positions


def find_modules(trace: Any) -> dict[str, str | None]:
    """Returns the module that defines each of a trace's variables."""
    return {
        result.name: getattr(call.source_positions, "module", None)
        for call in trace.bound_symbols
        for result in call.flat_proxy_outs
    }
