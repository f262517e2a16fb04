"""Records a run of PyTorch or JAX as trace IR. It judges nothing."""

import functools
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from .._patching import replaced, when_imported
from .._processes.children import CHECK
from .._processes.wires import noticing_children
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
    def gaps_elsewhere(self) -> set[str]:
        return self._tally.gaps_elsewhere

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


def _note_child(tally: Tally, child: str) -> None:
    advice = "if it uses no GPU, start and use it under `sonde.allow`"
    tally.note_gap_elsewhere(f"{child} was not judged; {advice}")


def _covers_caller(tally: Tally) -> bool:
    thread = threads.find_thread()
    return bool(thread and tally in thread.tallies and not thread.get_reason())


def _start_recording(recording: Recording, tally: Tally, undo: ExitStack) -> None:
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
    inputs: object = None,
    is_script: bool = False,
    max_steps: int | None = None,
) -> Iterator[Record]:
    """Records this thread, and those that it starts. Only a call has `inputs`."""
    tally = Tally()
    with ExitStack() as undo:
        note = functools.partial(_note_child, tally)
        covers = functools.partial(_covers_caller, tally)
        undo.enter_context(noticing_children(CHECK, note, covers))
        if outer := threads.find_thread():
            recording = outer.recording
            undo.enter_context(replaced(outer, "tallies", (*outer.tallies, tally)))
        else:
            recording = Recording(is_script, max_steps)
            _start_recording(recording, tally, undo)
        # A call is only what it does, and a block is all that happens meanwhile.
        if inputs is None:
            recording.blocks.append(tally)
            undo.callback(recording.blocks.remove, tally)
        if "torch" in sys.modules:
            from . import pytorch

            pytorch.describe_tensors(on_host, inputs)
        yield Record(recording, tally)
