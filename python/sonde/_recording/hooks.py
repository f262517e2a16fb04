"""What has to change in PyTorch while any thread records. All of it is undone."""

import functools
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch.nn.modules.module import register_module_forward_pre_hook
from torch.optim.optimizer import register_optimizer_step_pre_hook
from torch.utils.data.dataloader import _BaseDataLoaderIter

from .._patching import SharedPatches, replaced
from .modes import Recorder


class _Active(threading.local):
    def __init__(self) -> None:
        self.recorders: list[Recorder] = []


_active = _Active()


def _keep_on_host(items: Iterable[object]) -> None:
    for item in items:
        if isinstance(item, torch.Tensor):
            with torch._C.DisableTorchFunction():
                is_computed = item.requires_grad
            for recorder in [] if is_computed else _active.recorders:
                recorder.trace.keep_on_host(item)


def _see_module(module: torch.nn.Module, args: object) -> None:
    """Moving a module moves its parameters and buffers, and no other attribute."""
    _keep_on_host(vars(module).values())


def _see_optimizer(optimizer: Any, args: object, kwargs: object) -> None:
    """An optimizer keeps its counters on the host, unless it is told not to."""
    for group in optimizer.param_groups:
        if not (group.get("capturable") or group.get("fused")):
            for parameter in group["params"]:
                state = optimizer.state.get(parameter, {})
                _keep_on_host(state.get(key) for key in ("step", "mu_product"))


def _watch_backward(run: Callable[..., Any]) -> Callable[..., Any]:
    """A mode is off inside the call that it handles, but hooks run in this one."""

    def watched(*args: Any, **kwargs: Any) -> Any:
        with ExitStack() as modes:
            for recorder in _active.recorders:
                modes.enter_context(recorder.calls)
            return run(*args, **kwargs)

    return watched


def _hide_modes(test: Callable[[Any], bool]) -> Callable[[Any], bool]:
    """Attention leaves its fast path under a mode, and then gives other results."""

    def has_torch_function(args: Any) -> bool:
        if not _active.recorders:
            return test(args)
        plain = torch.Tensor, torch.nn.Parameter
        return any(
            type(x) not in plain and hasattr(x, "__torch_function__") for x in args
        )

    return has_torch_function


def _watch_wait(name: str, wait: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(wait)
    def watched(*args: Any, **kwargs: Any) -> None:
        for recorder in _active.recorders:
            recorder.note_call(name)
        if torch.accelerator.is_available() or not _active.recorders:
            wait(*args, **kwargs)

    return watched


def _watch_saving(reduce: Callable[..., Any]) -> Callable[..., Any]:
    def watched(tensor: torch.Tensor, *args: Any) -> Any:
        for recorder in _active.recorders:
            recorder.note_call("torch.Tensor.__reduce_ex__", tensor)
        return reduce(tensor, *args)

    return watched


def _watch_loading(load: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def watched(iterator: object) -> Any:
        run: Callable[[], Any] = functools.partial(load, iterator)
        for recorder in _active.recorders:
            run = functools.partial(recorder.load_batch, run)
        return run()

    return watched


def _install(undo: ExitStack) -> None:
    def wrap(owner: object, name: str, wrapper: Callable[[Any], Any]) -> None:
        undo.enter_context(replaced(owner, name, wrapper(getattr(owner, name))))

    wrap(torch.autograd, "_engine_run_backward", _watch_backward)
    wrap(torch.overrides, "has_torch_function", _hide_modes)
    wrap(torch.Tensor, "_reduce_ex_internal", _watch_saving)
    wrap(_BaseDataLoaderIter, "__next__", _watch_loading)
    for name, owner in (
        ("torch.accelerator.synchronize", torch.accelerator),
        ("torch.cuda.synchronize", torch.cuda),
        ("torch.cuda.Stream.synchronize", torch.cuda.Stream),
        ("torch.cuda.Event.synchronize", torch.cuda.Event),
    ):
        wrap(owner, "synchronize", functools.partial(_watch_wait, name))
    undo.enter_context(register_module_forward_pre_hook(_see_module))
    undo.enter_context(register_optimizer_step_pre_hook(_see_optimizer))
    if "torch._dynamo" in sys.modules:
        undo.enter_context(torch.compiler.set_stance("force_eager"))


_patches = SharedPatches(_install)


@contextmanager
def hooked(recorder: Recorder) -> Iterator[None]:
    with _patches:
        _active.recorders.append(recorder)
        try:
            yield
        finally:
            _active.recorders.remove(recorder)
