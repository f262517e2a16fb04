"""Has `torch.compile` compile anew, with probes, while a thread is watched.

Dynamo keeps what it compiles apart by back end, so a watched call gets a back end of
its own. What was compiled before is then left alone, and never stands in for it.
"""

import functools
import weakref
from contextlib import ExitStack
from types import CodeType
from typing import Any

import torch
from torch._dynamo import config, convert_frame, eval_frame, guards

from .._patching import replaced
from .listening import Deaf, Mode, find_listeners

#: The functions that have been compiled with probes, and how many watches need them.
_probed: weakref.WeakSet[CodeType] = weakref.WeakSet()
_users: weakref.WeakSet[Any] = weakref.WeakSet()


class _Backend:
    def __init__(self, inner: Any, keeps_values: bool) -> None:
        self._inner, self._keeps_values = inner, keeps_values
        self.__name__ = getattr(inner, "__name__", "inductor")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _Backend):
            return False
        own, others = (_get_innermost(x._inner) for x in (self, other))
        return bool(own == others and self._keeps_values == other._keeps_values)

    def __hash__(self) -> int:
        return hash(self._keeps_values)

    def __call__(self, module: Any, inputs: Any, **options: Any) -> Any:
        from torch._inductor import compile_fx

        from .inductor import compile_with_probes

        inner = functools.partial(compile_with_probes, self._keeps_values)
        original = compile_fx.compile_fx

        def compile_graph(*args: Any, **kwargs: Any) -> Any:
            # It calls itself, and then hands on what it was given.
            if len(args) < 3:
                kwargs.setdefault("inner_compile", inner)
            return original(*args, **kwargs)

        # A cached graph would have no probes.
        caches = dict(enable_autograd_cache=False, enable_remote_autograd_cache=False)
        with (
            replaced(compile_fx, "compile_fx", compile_graph),
            torch._functorch.config.patch(caches),
        ):
            return self._inner(module, inputs, **options)


def _get_innermost(backend: Any) -> Any:
    while hasattr(backend, "_torchdynamo_orig_backend"):
        backend = backend._torchdynamo_orig_backend
    return backend


def _make_guards(*args: Any, **kwargs: Any) -> Any:
    """A tensor's guard holds the thread's dispatch keys, of which a mode sets two."""
    with Mode(Deaf()):
        return guards.CheckFunctionManager(*args, **kwargs)


class _Callback(convert_frame.CatchErrorsWrapper):
    def __call__(self, frame: Any, *args: Any, **kwargs: Any) -> Any:
        # What was compiled without probes counts against the limit too.
        with (
            config.patch(recompile_limit=3 * config.recompile_limit),
            replaced(convert_frame, "CheckFunctionManager", _make_guards),
        ):
            result = super().__call__(frame, *args, **kwargs)
        if result.guarded_code:
            _probed.add(frame.f_code)
        return result


def _add_probes(callback: Any, keeps_values: bool) -> Any:
    converter = getattr(callback, "_torchdynamo_orig_backend", None)
    if not hasattr(converter, "_clone_with_backend"):
        raise RuntimeError("a watch needs the default stance of torch.compile")
    assert converter is not None
    backend = _Backend(converter._torchdynamo_orig_backend, keeps_values)
    return _Callback(converter._clone_with_backend(backend), callback.hooks)


def _release() -> None:
    if not _users:
        for code in list(_probed):
            torch._C._dynamo.eval_frame.reset_code(code)
        _probed.clear()


def release(listener: Any) -> None:
    """Drops the graphs with probes, once no watch may need them again."""
    _users.discard(listener)
    _release()


def install(undo: ExitStack) -> None:
    original = eval_frame._callback_from_stance

    def choose_callback(callback: Any) -> Any:
        callback = original(callback)
        listeners = find_listeners()
        if not listeners or callback is None or isinstance(callback, _Callback):
            return callback
        if getattr(getattr(callback, "_torchdynamo_orig_backend", None), "_export", 0):
            return callback
        keeps_values = any(x.choose_detail is not None for x in listeners)
        for listener in listeners:
            _users.add(listener)
        known = listeners[-1].callbacks
        if (id(callback), keeps_values) not in known:
            probed = _add_probes(callback, keeps_values)
            known[id(callback), keeps_values] = callback, probed
        return known[id(callback), keeps_values][1]

    undo.enter_context(replaced(eval_frame, "_callback_from_stance", choose_callback))
