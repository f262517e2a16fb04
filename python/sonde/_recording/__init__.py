"""Records a run of PyTorch or JAX as trace IR. It judges nothing."""

import functools
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from .._patching import replaced, when_imported
from .._tools import ToolError
from . import threads
from .printer import print_trace
from .stacks import Stack
from .threads import EnoughSteps, RecordedThread, Recording
from .trace import Tally

__all__ = ["EnoughSteps", "Record", "keep_patches", "record"]


@dataclass
class Record:
    """What a check has recorded."""

    _recording: Recording
    _tally: Tally

    @property
    def is_empty(self) -> bool:
        return not self._tally.visits

    @property
    def uses_device(self) -> bool:
        calls = list(self._tally.visits)
        values = (x for call in calls for x in (*call.operands, *call.results))
        return self.has_programs or any(x.side.is_on_device for x in values)

    @property
    def has_gaps(self) -> bool:
        return bool(self._tally.gaps)

    @property
    def has_programs(self) -> bool:
        """JAX has run programs of its own."""
        return any(call.program for call in list(self._tally.visits))

    def note_gap(self, reason: str) -> None:
        self._tally.gaps.setdefault(reason, Stack([]))

    def note_failure(self, error: BaseException) -> None:
        self._tally.note_failure("the script", error)

    def print(self) -> str:
        return print_trace(self._recording.trace, self._tally)


def _start_pytorch(thread: RecordedThread, undo: ExitStack) -> None:
    from . import pytorch

    pytorch.start(thread, undo)


def _note_gap_if_idle(thread: RecordedThread, reason: str) -> None:
    if not thread.trace.calls:
        thread.note_gap(reason)


def _start_jax(thread: RecordedThread, undo: ExitStack) -> None:
    try:
        from . import jax_loop
    except ToolError as error:
        reason = str(error)
        # A program that uses PyTorch may merely have imported another JAX.
        undo.callback(_note_gap_if_idle, thread, reason)
    else:
        jax_loop.start(thread, undo)


def _note_pools(found: Record) -> None:
    if found._recording.wire.take_up():
        found.note_gap(
            "what the workers of a pool of processes computed was not judged; "
            "if they use no GPU, make and use the pool under `sonde.allow`"
        )


def _start_recording(recording: Recording, tally: Tally, undo: ExitStack) -> None:
    undo.callback(_note_pools, Record(recording, tally))
    undo.enter_context(threads.patches)
    thread = undo.enter_context(threads.record_thread(recording, (tally,)))
    libraries = undo.enter_context(ExitStack())
    owner = threading.current_thread()

    def start_here(name: str, start: Callable[..., None]) -> None:
        if threading.current_thread() is owner:
            start(thread, libraries)
        else:
            thread.note_gap(f"another thread imported {name}; import it before that")

    for name, start in ("torch", _start_pytorch), ("jax", _start_jax):
        callback = functools.partial(start_here, name, start)
        undo.enter_context(when_imported(name, callback))
    undo.callback(setattr, recording, "is_closed", True)


@contextmanager
def keep_patches() -> Iterator[None]:
    """Leaves PyTorch patched between the recordings in the block."""

    def install() -> None:
        from . import pytorch

        pytorch.install(undo)

    with ExitStack() as undo, when_imported("torch", install):
        yield


@contextmanager
def record(
    on_host: Iterable[Any] = (),
    inputs: object = (),
    is_script: bool = False,
    max_steps: int | None = None,
) -> Iterator[Record]:
    """Records this thread, and those that it starts."""
    tally = Tally()
    with ExitStack() as undo:
        if outer := threads.find_thread():
            recording = outer.recording
            undo.enter_context(replaced(outer, "tallies", (*outer.tallies, tally)))
        else:
            recording = Recording(is_script, max_steps)
            _start_recording(recording, tally, undo)
        if "torch" in sys.modules:
            from . import pytorch

            pytorch.describe_tensors(on_host, inputs)
        yield Record(recording, tally)
