"""Streams and events. The CPU has done each op by the time that the next one starts."""

import itertools
import threading
import time
from contextlib import ExitStack
from typing import Any, Self

import torch

from ..._patching import replaced
from ..pytorch.recorder import find_recorder
from .runtime import get_index, simulate

_Stream = torch.Stream
_numbers = itertools.count()


def _note_wait(name: str) -> None:
    if recorder := find_recorder():
        recorder.note_call(name)


class Event:
    def __init__(self, *_: object, **__: object) -> None:
        self._time: float | None = None

    def record(self, stream: object = None) -> None:
        self._time = time.perf_counter()

    def wait(self, stream: object = None) -> None:
        """Only the device waits."""

    def query(self) -> bool:
        return True

    def synchronize(self) -> None:
        _note_wait("torch.cuda.Event.synchronize")

    def elapsed_time(self, end_event: "Event") -> float:
        if self._time is None or end_event._time is None:
            raise RuntimeError("both events have to be recorded first")
        return (end_event._time - self._time) * 1000


class Stream(_Stream):  # type: ignore[misc,valid-type]
    """PyTorch's functions take only its own kind of stream."""

    def __new__(cls, *_: object, **__: object) -> Self:
        stream: Self = super().__new__(cls, "cpu")
        return stream

    def __init__(self, device: Any = None, priority: int = 0, **_: object) -> None:
        self.priority = priority
        self.cuda_stream = next(_numbers)
        self._index = get_index(device)
        self._outer: list[Stream] = []

    @property
    def device(self) -> torch.device:
        return torch.device("cuda", self._index)

    def __eq__(self, other: object) -> bool:
        return self is other

    def __ne__(self, other: object) -> bool:
        return self is not other

    def __hash__(self) -> int:
        return id(self)

    def __enter__(self) -> Self:
        self._outer.append(_get_current())
        _set_current(self)
        return self

    def __exit__(self, *_: object) -> None:
        _set_current(self._outer.pop())

    def wait_event(self, event: Event) -> None:
        """Only the device waits."""

    def wait_stream(self, stream: "Stream") -> None:
        """Only the device waits."""

    def record_event(self, event: Event | None = None) -> Event:
        event = event or Event()
        event.record(self)
        return event

    def query(self) -> bool:
        return True

    def synchronize(self) -> None:
        _note_wait("torch.cuda.Stream.synchronize")


class _Current(threading.local):
    stream: Stream | None = None


_default, _current = Stream(0), _Current()


def _get_current(device: object = None) -> Stream:
    return _current.stream or _default


def _set_current(stream: Stream) -> None:
    _current.stream = stream


def install(undo: ExitStack) -> None:
    for module in torch, torch.cuda, torch.cuda.streams:
        undo.enter_context(replaced(module, "Stream", Stream))
        undo.enter_context(replaced(module, "Event", Event))
    for module in torch.cuda, torch.accelerator:
        simulate(undo, module, current_stream=_get_current, set_stream=_set_current)
    simulate(undo, torch.cuda, default_stream=lambda device=None: _default)
