"""What has to change in JAX while any thread is watched. All of it is undone."""

import functools
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from jax._src import array, config, pjit, source_info_util

from .._patching import SharedPatches, replaced

source_info_util.register_exclusion(os.path.dirname(os.path.dirname(__file__)))

# JAX's dispatch in C++ has nothing cached under this key, and so comes to Python.
# What has been traced and compiled stays valid.
_IS_WATCHED = config.config_ext.Config("sonde_watch", False, include_in_jit_key=True)


class _Thread(threading.local):
    listeners: tuple[Any, ...] = ()


_thread = _Thread()


@contextmanager
def _heard_by(listeners: tuple[Any, ...]) -> Iterator[None]:
    earlier, _thread.listeners = _thread.listeners, listeners
    was_watched = _IS_WATCHED.swap_local(bool(listeners))
    try:
        yield
    finally:
        _IS_WATCHED.set_local(was_watched)
        _thread.listeners = earlier


def is_heard() -> bool:
    return bool(_thread.listeners)


def hidden() -> Any:
    return _heard_by(())


def _watch_calls(execute: Callable[..., Any]) -> Callable[..., Any]:
    def watched(*args: Any, **params: Any) -> Any:
        listeners = _thread.listeners
        if not listeners:
            return execute(*args, **params)
        # Otherwise a transformation has made it, such as half of a gradient.
        is_direct = sys._getframe(1).f_code is pjit._run_python_pjit.__code__

        def run() -> Any:
            return execute(*args, **params)[0]

        for listener in listeners:
            run = functools.partial(listener.run_call, run, args, params, is_direct)
        with hidden():
            # With no executable, JAX caches no way around Python.
            return run(), None, None, []

    return watched


def _watch_read(read: Callable[..., Any], is_item: bool = False) -> Callable[..., Any]:
    @functools.wraps(read)
    def watched(value: Any, *args: Any) -> Any:
        listeners = _thread.listeners
        with hidden():
            for listener in listeners:
                listener.see_host_read(value, is_item)
            return read(value, *args)

    return watched


def _install(undo: ExitStack) -> None:
    execute = _watch_calls(pjit._pjit_call_impl_python)
    undo.enter_context(replaced(pjit, "_pjit_call_impl_python", execute))
    kind = array.ArrayImpl
    undo.enter_context(
        replaced(kind, "_value", property(_watch_read(kind._value.fget)))
    )
    undo.enter_context(replaced(kind, "item", _watch_read(kind.item, True)))


_patches = SharedPatches(_install)


@contextmanager
def listening(listener: Any) -> Iterator[None]:
    with _patches, _heard_by((*_thread.listeners, listener)):
        yield
