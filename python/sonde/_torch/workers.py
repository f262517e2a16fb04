"""Takes a watch along to other threads, and names the work that it cannot follow."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

import torch

from .._patching import replaced
from .._processes import Tripwire, notice_processes
from .._site import NanError
from .._threads import Block, find_target_module, follow_threads
from .listening import Mode, find_listeners, looking
from .training import Training

#: The trainings whose `with` blocks are open.
blocks: set[Training] = set()


class _ThisThread(threading.local):
    #: Unlike its listeners, this stays while they are hidden.
    is_watched = False


_this_thread = _ThisThread()


def being_watched() -> AbstractContextManager[None]:
    return replaced(_this_thread, "is_watched", True)


def _find_trainings() -> list[Training]:
    return [x for x in find_listeners() if isinstance(x, Training)]


@contextmanager
def _watch_thread(parent: Training) -> Iterator[None]:
    training = parent.join_team()
    # Popping a mode that only the stack holds crashes.
    mode = Mode(training)
    # Entering it would also set flags that all threads share.
    torch._C._push_on_torch_dispatch_stack(mode)
    try:
        yield
        with looking():
            training.finish_work()
    except NanError as error:
        training.team.error = training.team.error or error
        raise
    finally:
        torch._C._pop_torch_dispatch_stack(None)
        training.leave_team()


@contextmanager
def _watch_for_all(parents: list[Training]) -> Iterator[None]:
    with being_watched(), ExitStack() as stack:
        for parent in parents:
            stack.enter_context(_watch_thread(parent))
        yield


def _around_work() -> Block:
    parents = _find_trainings()
    return _watch_for_all(parents) if parents else None


def _around_thread(child: threading.Thread) -> Block:
    is_of_pool = find_target_module(child) == "concurrent.futures.thread"
    return None if is_of_pool else _around_work()


def note_if_unwatched() -> None:
    """This thread works with tensors. Autograd's own threads act for their caller."""
    if not blocks or _this_thread.is_watched or torch._C._current_graph_task_id() >= 0:
        return
    for training in list(blocks):
        training.judge.note_gap(
            "the work of a thread that it did not start; "
            "start that thread inside the watch"
        )


def _note_process() -> None:
    for training in _find_trainings():
        training.judge.note_gap(
            "a process that the program starts; use a watch inside that process, "
            "or start the ranks with `torchrun -m sonde watch`"
        )


def _find_wires() -> list[Tripwire]:
    return [x.team.wire for x in _find_trainings() if x.team.is_active]


def note_pools(training: Training) -> None:
    if training.team.wire.take_up():
        training.judge.note_gap(
            "what the workers of a pool of processes computed; "
            "run that work in this process, or use a watch inside it"
        )


def install(undo: ExitStack) -> None:
    follow_threads(undo, _around_thread, _around_work)
    notice_processes(undo, _note_process, _find_wires)
