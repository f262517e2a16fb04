"""Runs a function with Python callbacks around each op."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ._frontends import get_compile_data

Callback = Callable[..., str | None]


class DebugResult(NamedTuple):
    #: What the function returns, with no autograd history.
    results: Any
    #: What ran in Thunder's notation, with each callback's header above its call.
    trace: str


def debug(
    fn: Any,
    *inputs: Any,
    kwargs: Mapping[str, Any] | None = None,
    pre: Callback | None = None,
    post: Callback | None = None,
) -> DebugResult:
    """Calls `fn(*inputs, **kwargs)`, which may be eager, compiled or Thunder's.

    `pre(probe, *operands)` runs before each op, forward or backward, and
    `post(probe, output, *operands)` after it. They get copies as NumPy arrays, and
    return the probe's header or None. What one of them raises ends the run and
    reaches the caller.
    """
    import torch
    from torch.utils._pytree import tree_map_only

    from ._torch.debugger import Debugger
    from ._torch.hooks import patches
    from ._torch.listening import Mode

    debugger = Debugger(pre, post, only_traces=get_compile_data(fn) is not None)
    try:
        with patches, Mode(debugger):
            results = fn(*inputs, **kwargs or {})
    finally:
        debugger.release()
    results = tree_map_only(torch.Tensor, torch.Tensor.detach, results)
    return DebugResult(results, debugger.print_trace())
