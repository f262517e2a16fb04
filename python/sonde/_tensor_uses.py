"""Notices the use of PyTorch's tensors on any thread, as a mode hears only its own."""

import inspect
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch.compiler import is_dynamo_compiling

from ._patching import SharedPatches, replaced

READS = (
    *("item", "tolist", "numpy", "cpu", "__repr__", "_reduce_ex_internal"),
    *("__bool__", "__int__", "__float__", "__index__"),
)
_MOVING_METHODS = "to", "cuda", "cpu", "copy_", "__setitem__"
#: They may copy between the host and a device, and compute nothing.
MOVES = (
    *_MOVING_METHODS,
    *("type", "type_as", "new", "new_tensor", "tensor", "as_tensor", "asarray"),
)
_OPERATORS = "add", "sub", "mul", "truediv", "pow"
_METHODS = {
    *READS,
    *_MOVING_METHODS,
    *(f"__{side}{name}__" for name in _OPERATORS for side in ("", "r", "i")),
    *("__matmul__", "backward", "nonzero"),
}

#: Each with its process, as a fork has a copy of its parent's.
_listeners: dict[Callable[[str], None], int] = {}


def note_use(name: str) -> None:
    # Autograd's own threads act for their caller.
    if _listeners and torch._C._current_graph_task_id() < 0:
        for listener, process in _listeners.copy().items():
            if process == os.getpid():
                listener(name)


@contextmanager
def noticed_by(listener: Callable[[str], None]) -> Iterator[None]:
    """It is called on the thread of each use, while `patches` are in place."""
    _listeners[listener] = os.getpid()
    try:
        yield
    finally:
        del _listeners[listener]


class Noticed:
    """It gives the attribute itself, so no stack, mode or compiler meets a wrapper."""

    def __init__(self, name: str, original: Any) -> None:
        self._name, self._original = name, original

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        if instance is not None and not is_dynamo_compiling():
            note_use(self._name)
        if self._original is None:
            return None
        return self._original.__get__(instance, owner)


def _install(undo: ExitStack) -> None:
    # Each call of a module reads this one. A hook would take it off its fast path.
    call = torch.nn.Module, "_compiled_call_impl"
    contexts = [(x, "__enter__") for x in (torch.no_grad, torch.inference_mode)]
    for owner, name in call, *contexts, *((torch.Tensor, x) for x in _METHODS):
        original = inspect.getattr_static(owner, name)
        undo.enter_context(replaced(owner, name, Noticed(name, original)))


patches = SharedPatches(_install)
