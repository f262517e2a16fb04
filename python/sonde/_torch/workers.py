"""Takes a watch along to other threads, and names the work that it cannot follow."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch

from .._site import NanError
from .._threads import Block, find_target_module, follow_threads, notice_processes
from .listening import Mode, find_listeners, looking
from .training import Training

#: The trainings whose `with` blocks are open.
blocks: set[Training] = set()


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
    with ExitStack() as stack:
        for parent in parents:
            stack.enter_context(_watch_thread(parent))
        yield


def _around_work() -> Block:
    parents = _find_trainings()
    return _watch_for_all(parents) if parents else None


def _around_thread(child: threading.Thread) -> Block:
    is_of_pool = find_target_module(child) == "concurrent.futures.thread"
    return None if is_of_pool else _around_work()


def note_unwatched_backward() -> None:
    for training in list(blocks):
        threads = [member.thread for member in training.team.members]
        if threading.get_ident() not in threads:
            training.judge.note_gap(
                "the backward pass of a thread that it did not start; "
                "start that thread inside the watch"
            )


def _note_process() -> None:
    for training in _find_trainings():
        training.judge.note_gap(
            "a process that the program starts; use a watch inside that process, "
            "or start the ranks with `torchrun -m sonde watch`"
        )


def install(undo: ExitStack) -> None:
    follow_threads(undo, _around_thread, _around_work)
    notice_processes(undo, _note_process)
