"""What has to change in PyTorch while any thread is watched. All of it is undone."""

import functools
import inspect
import sys
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import torch
from torch.optim.optimizer import (
    register_optimizer_step_post_hook,
    register_optimizer_step_pre_hook,
)

from .. import _tensor_uses
from .._nodes import list_nodes
from .._patching import SharedPatches, replaced, when_imported
from . import plain_paths, workers
from .listening import find_listeners, hidden, looking, uncompiled


def _watch_backward(run: Callable[..., Any]) -> Callable[..., Any]:
    @uncompiled
    def watched(roots: Any, *args: Any, **kwargs: Any) -> Any:
        if not find_listeners():
            _tensor_uses.note_use("backward")
            return run(roots, *args, **kwargs)
        with ExitStack() as stack:
            with looking() as listeners:
                nodes = list_nodes(roots)
                plain_paths.hide_nodes(nodes, stack)
                for listener in listeners:
                    stack.enter_context(listener.running_backward(roots, nodes))
            gradients = run(roots, *args, **kwargs)
        with looking() as listeners:
            for listener in listeners:
                listener.see_gradients(gradients, kwargs.get("accumulate_grad", True))
        return gradients

    return watched


@uncompiled
def _before_update(optimizer: Any, args: Any, kwargs: Any) -> None:
    has_closure = any(map(callable, (*args[1:], *kwargs.values())))
    with looking() as listeners:
        for listener in listeners:
            listener.before_update(optimizer, sys._getframe(1), has_closure)


@uncompiled
def _after_update(optimizer: Any, args: object, kwargs: object) -> None:
    with looking() as listeners:
        for listener in listeners:
            listener.after_update(optimizer, sys._getframe(1))


def _watch_read(read: Callable[..., Any]) -> Callable[..., Any]:
    """These reads go past the dispatcher, and so does saving."""

    @functools.wraps(read)
    def watched(tensor: torch.Tensor, *args: Any, **kwargs: Any) -> Any:
        _tensor_uses.note_use(read.__name__)
        with hidden():
            result = read(tensor, *args, **kwargs)
        with looking() as listeners:
            for listener in listeners:
                listener.see_host_read(tensor)
        return result

    return uncompiled(watched)


class _IndexRead(_tensor_uses.Noticed):
    """`torch.tensor` reads the tensors in a list in this way, with all modes off."""

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        if instance is not None and not torch.compiler.is_dynamo_compiling():
            _see_index_read(instance)
        return super().__get__(instance, owner)


@uncompiled
def _see_index_read(tensor: Any) -> None:
    for listener in find_listeners():
        if listener.log.unused_choices:
            listener.see_index_read(tensor)


def _watch_swap(swap: Callable[[Any, Any], None]) -> Callable[[Any, Any], None]:
    """It refuses a tensor that has a weak reference."""

    @functools.wraps(swap)
    def watched(t1: torch.Tensor, t2: torch.Tensor) -> None:
        for listener in find_listeners():
            listener.forget_tensor(t1)
            listener.forget_tensor(t2)
        swap(t1, t2)

    return uncompiled(watched)


def _watch_dynamo(undo: ExitStack) -> None:
    from . import dynamo

    dynamo.install(undo)


def _watch_thunder(undo: ExitStack) -> None:
    from . import thunder

    thunder.install(undo)


def _install(undo: ExitStack) -> None:
    undo.enter_context(_tensor_uses.patches)
    run = _watch_backward(torch.autograd._engine_run_backward)
    undo.enter_context(replaced(torch.autograd, "_engine_run_backward", run))
    undo.enter_context(register_optimizer_step_pre_hook(_before_update))
    undo.enter_context(register_optimizer_step_post_hook(_after_update))
    for name in "tolist", "numpy", "__dlpack__", "__repr__", "_reduce_ex_internal":
        read = _watch_read(getattr(torch.Tensor, name))
        undo.enter_context(replaced(torch.Tensor, name, read))
    for name in "__index__", "__int__", "__float__":
        index_read = _IndexRead(name, inspect.getattr_static(torch.Tensor, name))
        undo.enter_context(replaced(torch.Tensor, name, index_read))
    swap = _watch_swap(torch.utils.swap_tensors)
    undo.enter_context(replaced(torch.utils, "swap_tensors", swap))
    plain_paths.override_operators(undo)
    workers.install(undo)
    # `undo` has handed its entries on by the time of a later import.
    later = undo.enter_context(ExitStack())
    for name, watch in ("torch._dynamo", _watch_dynamo), ("thunder", _watch_thunder):
        undo.enter_context(when_imported(name, functools.partial(watch, later)))


patches = SharedPatches(_install)
