"""Takes a watch along to other threads, and names the work that it cannot follow."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

import torch

from .. import _tensor_uses
from .._judge import Judge
from .._patching import replaced
from .._site import NanError
from .._threads import Block, find_target_module, follow_threads
from .listening import Mode, find_listeners, looking
from .training import Training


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


def note_if_unwatched(judge: Judge, use: str) -> None:
    if not _this_thread.is_watched and use not in _tensor_uses.MOVES:
        judge.note_gap(
            "the work of a thread that it did not start; "
            "start that thread inside the watch"
        )


def install(undo: ExitStack) -> None:
    follow_threads(undo, _around_thread, _around_work)
