"""Keeps the bits of a plain run.

Under any dispatch mode, PyTorch computes a few ops and gradients by other formulas.
Those run with the mode hidden, and are logged as one op each.
"""

import functools
import sys
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import torch

from . import ops
from .listening import find_listeners, hidden, uncompiled

_COMPOSITE = torch._C.DispatchKey.CompositeImplicitAutograd


def _has_one_batch(first: torch.Tensor, second: torch.Tensor) -> bool:
    sizes = first.shape[:1], second.shape[:1]
    return first.dim() == second.dim() == 3 and sizes[0] != sizes[1]


#: Composite operators, each with a test for the calls that differ.
_OPERATORS: dict[str, Callable[..., bool]] = {
    "matmul": _has_one_batch,
    "cross_entropy_loss": lambda *args: len(args) > 5 and args[5] > 0,
    "linalg_svdvals": lambda *_, **__: True,
    "linalg_eigvals": lambda *_, **__: True,
    "linalg_eigvalsh": lambda *_, **__: True,
}
_NODES = frozenset(
    getattr(torch._C._functions, name)
    for name in [
        "CumprodBackward0",
        "LinalgDetBackward0",
        "LinalgSlogdetBackward0",
        "MaskedFillBackward1",
        "ProdBackward0",
        "ProdBackward1",
    ]
)


@uncompiled
def _run_operator(function: Any, differs: Any, *args: Any, **kwargs: Any) -> Any:
    if not (differs(*args, **kwargs) and find_listeners()):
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


def override_operators(undo: ExitStack) -> None:
    library = torch.library.Library("aten", "IMPL")
    undo.callback(library._destroy)
    for name, differs in _OPERATORS.items():
        function = getattr(torch.ops.aten, name).default
        kernel = functools.partial(_run_operator, function, differs)
        for key in "AutogradCPU", "AutogradCUDA":
            library.impl(function, kernel, key)


def _hide_node(node: Any, undo: ExitStack) -> None:
    op = ops.Op(f"autograd.{node.name()}")
    running = ExitStack()
    started: list[Any] = []

    def before(cotangents: Any) -> None:
        for listener in running.enter_context(hidden()):
            place = listener.begin_op(sys._getframe())
            args = list(cotangents)
            started.append(
                (listener, place, args, listener.look_before(op, place, args, {}))
            )

    def after(gradients: Any, cotangents: Any) -> None:
        with running, torch.no_grad():
            while started:
                listener, place, args, seen = started.pop()
                if listener.is_on:
                    listener.record(op, place, args, {}, gradients, seen)

    undo.callback(node.register_prehook(before).remove)
    undo.callback(node.register_hook(after).remove)


def hide_nodes(nodes: list[Any], undo: ExitStack) -> None:
    for node in nodes:
        if type(node) in _NODES:
            _hide_node(node, undo)
