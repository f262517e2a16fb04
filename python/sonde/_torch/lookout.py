"""Tells whether a process that is not watched computes with floats."""

from collections.abc import Callable
from typing import Any

from . import ops
from .listening import Mode
from .tensors import FLOATS, list_tensors


class Lookout(Mode):
    """Making tensors, and viewing, copying or joining them, does not count."""

    def __init__(self, tell: Callable[[], None]) -> None:
        super().__init__(self)
        self._tell: Callable[[], None] | None = tell

    def run_op(self, function: Any, args: Any, kwargs: Any, caller: Any) -> Any:
        if self._tell and _computes(ops.describe(function), args):
            self._tell()
            self._tell = None
        return function(*args, **kwargs)


def _computes(op: ops.Op, args: Any) -> bool:
    if op.kind is not ops.Kind.COMPUTES or op.moves or op.name in ops.READS_NUMBER:
        return False
    read = [x for slot, x in enumerate(args) if slot not in op.unread]
    return any(view[4] in FLOATS for _, view in list_tensors(read))
