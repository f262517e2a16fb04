"""Says who hears of what each thread does in JAX."""

import itertools
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Protocol

from jax._src import config

Run = Callable[[], Sequence[Any]]


class Listener(Protocol):
    def run_call(
        self, run: Run, args: Sequence[Any], params: dict[str, Any], is_direct: bool
    ) -> Sequence[Any]:
        """A call that is not direct is from a transformation, such as `grad`."""

    def run_compiled(self, run: Run, name: str) -> Sequence[Any]:
        """Takes a function that was lowered unheard, and so has no jaxpr."""

    def see_host_read(self, array: Any, is_item: bool) -> None: ...


# While this is not 0, JAX's dispatch in C++ finds nothing cached, and comes to Python.
# What has been traced and compiled stays valid.
_KEY = config.config_ext.Config("sonde_watch", 0, include_in_jit_key=True)
# A call that races with the end of a block is cached, so no key is used twice.
_keys = itertools.count(2)


class _Thread(threading.local):
    listeners: tuple[Listener, ...] | None = None


_thread = _Thread()
_for_all: list[Listener] = []
_lock = threading.Lock()
os.register_at_fork(after_in_child=_for_all.clear)


def find_listeners() -> tuple[Listener, ...]:
    if _thread.listeners is not None:
        return _thread.listeners
    # XLA's own threads run callbacks, which are a part of the call that waits for them.
    is_foreign = isinstance(threading.current_thread(), threading._DummyThread)
    return () if is_foreign else tuple(_for_all)


def is_diverted() -> bool:
    """Whether JAX has sent this thread's call to Python for a listener's sake."""
    return bool(_KEY.value)


@contextmanager
def _heard_by(listeners: tuple[Listener, ...]) -> Iterator[None]:
    earlier, _thread.listeners = _thread.listeners, listeners
    key = _KEY.swap_local(int(bool(listeners)))
    try:
        yield
    finally:
        _KEY.set_local(key)
        _thread.listeners = earlier


def hidden() -> AbstractContextManager[None]:
    return _heard_by(())


def hearing_this_thread(listener: Listener) -> AbstractContextManager[None]:
    return _heard_by((*(_thread.listeners or ()), listener))


@contextmanager
def hearing_other_threads(listener: Listener) -> Iterator[None]:
    """It hears those that have no listener of their own."""
    with _lock:
        _for_all.append(listener)
        _KEY.set_global(next(_keys))
    try:
        yield
    finally:
        with _lock:
            _for_all[:] = [other for other in _for_all if other is not listener]
            if not _for_all:
                _KEY.set_global(0)
