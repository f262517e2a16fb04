"""Marks syncs as intended."""

import threading
from collections.abc import Iterator
from contextlib import _GeneratorContextManager, contextmanager


class _Reasons(threading.local):
    def __init__(self) -> None:
        self.stack: list[str] = []


reasons = _Reasons()


@contextmanager
def _waive(reason: str) -> Iterator[None]:
    reasons.stack.append(reason)
    try:
        yield
    finally:
        reasons.stack.pop()


def allow(reason: str) -> "_GeneratorContextManager[None]":
    """Waives the syncs in a `with` block, or in the function that it decorates."""
    if not isinstance(reason, str) or not reason.strip():
        raise ValueError('a waiver needs a reason, as in allow("logged once a day")')
    return _waive(reason)
