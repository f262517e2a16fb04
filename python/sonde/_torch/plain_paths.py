"""Keeps the bits of a plain run.

Under any dispatch mode, PyTorch computes a few ops and gradients by other formulas.
Those run with the mode hidden, and are logged as one op each.
"""

import functools
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from threading import get_ident
from typing import Any

import torch

from .._nodes import WATCHED_OTHERWISE
from . import ops
from .listening import find_listeners, hidden, hide, uncompiled

_COMPOSITE = torch._C.DispatchKey.CompositeImplicitAutograd


def _has_one_batch(first: torch.Tensor, second: torch.Tensor) -> bool:
    sizes = first.shape[:1], second.shape[:1]
    return bool(first.dim() == second.dim() == 3 and sizes[0] != sizes[1])


#: Composite operators, each with a test for the calls that differ.
_OPERATORS: dict[str, Callable[..., bool]] = {
    "matmul": _has_one_batch,
    "cross_entropy_loss": lambda *args: len(args) > 5 and args[5] > 0,
    "bilinear": lambda first, *_: torch.is_autocast_enabled(first.device.type),
    "pinverse": lambda *_: True,
    "linalg_svdvals": lambda *_, **__: True,
    "linalg_eigvals": lambda *_, **__: True,
    "linalg_eigvalsh": lambda *_, **__: True,
}


#: It holds the overrides while they are in place, with the threads that have run one.
_libraries: list[torch.library.Library] = []
_callers: set[int] = set()


@uncompiled
def _run_operator(function: Any, differs: Any, *args: Any, **kwargs: Any) -> Any:
    _callers.add(get_ident())
    # Under `torch.func`, a plain run takes the other formulas too.
    is_transformed = torch._C._are_functorch_transforms_active()
    if is_transformed or not (differs(*args, **kwargs) and find_listeners()):
        return function._op_dk(_COMPOSITE, *args, **kwargs)
    with hidden() as listeners:
        op = ops.describe(function)
        places = [listener.begin_op(sys._getframe()) for listener in listeners]
        first = torch.autograd._get_sequence_nr()
        befores = [
            listener.look_before(op, place, args, kwargs)
            for listener, place in zip(listeners, places, strict=True)
        ]
        result = function._op_dk(_COMPOSITE, *args, **kwargs)
        with torch.no_grad():
            for listener, place, before in zip(listeners, places, befores, strict=True):
                listener.note_nodes(first, place)
                if listener.is_on:
                    listener.record(op, place, args, kwargs, result, before)
        return result


def _restore_operators() -> None:
    """PyTorch would free a kernel under a thread that is in it, so those may stay.

    With no listener, they compute what the originals do.
    """
    time.sleep(0)  # A thread that has just come to one is waiting for the GIL.
    if _callers.intersection(sys._current_frames()) <= {get_ident()}:
        _libraries.pop()._destroy()
        _callers.clear()


def override_operators(undo: ExitStack) -> None:
    undo.callback(_restore_operators)
    if _libraries:
        return
    _libraries.append(library := torch.library.Library("aten", "IMPL"))
    for name, differs in _OPERATORS.items():
        packet, _, overload = name.partition(".")
        function = getattr(getattr(torch.ops.aten, packet), overload or "default")
        kernel = functools.partial(_run_operator, function, differs)
        for key in "AutogradCPU", "AutogradCUDA":
            library.impl(function, kernel, key)


def _hide_node(node: Any, undo: ExitStack) -> None:
    op = ops.Op(f"autograd.{node.name()}")
    started: list[Any] = []

    # If the node fails, the engine restores the thread's modes.
    def before(cotangents: Any) -> None:
        listeners, show = hide()
        places = [listener.begin_op(sys._getframe()) for listener in listeners]
        args = list(cotangents)
        seen = [
            (listener, place, listener.look_before(op, place, args, {}))
            for listener, place in zip(listeners, places, strict=True)
        ]
        started[:] = show, seen

    def after(gradients: Any, cotangents: Any) -> None:
        show, seen = started
        started.clear()
        with torch.no_grad():
            for listener, place, before in seen:
                if listener.is_on:
                    listener.record(op, place, list(cotangents), {}, gradients, before)
        show()

    undo.callback(node.register_prehook(before).remove)
    undo.callback(node.register_hook(after).remove)


def hide_nodes(nodes: list[Any], undo: ExitStack) -> None:
    for node in nodes:
        if type(node) in WATCHED_OTHERWISE:
            _hide_node(node, undo)
