"""Tells whether a process that is not watched computes with PyTorch."""

import functools
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch

from .. import _tensor_uses
from .._callers import is_insider
from .._patching import replaced
from .._processes.children import CHECK
from .._threads import follow_threads
from . import ops
from .listening import Mode, list_modes, replace_modes
from .tensors import FLOATS, list_tensors


class _Lookout(Mode):
    """Making tensors, and viewing, copying or joining them, does not count.

    For a check, integers count too, and so does the read of a tensor from elsewhere.
    Once the program has looked for a GPU, any tensor may be meant for one.
    """

    def __init__(self, see_work: Callable[..., bool]) -> None:
        super().__init__(self)
        self._see_work = see_work
        self._is_done = False
        self._has_made_tensors = False
        self._wants_gpu = False

    def run_op(self, function: Any, args: Any, kwargs: Any, caller: Any) -> Any:
        if not self._is_done:
            self._look(ops.describe(function), args)
        if self._is_done and caller and sys.getprofile() is None:
            self._leave_after_op(caller)
        return function(*args, **kwargs)

    def _look(self, op: ops.Op, args: Any) -> None:
        if op.kind is ops.Kind.COMPUTES and not op.moves:
            read = list_tensors([x for i, x in enumerate(args) if i not in op.unread])
            has_floats = any(view[4] in FLOATS for _, view in read)
            if has_floats and op.name not in ops.READS_NUMBER:
                self._is_done = self._see_work()
            elif read:
                self._is_done = self._see_work((CHECK,))
        if self._wants_gpu:
            self._is_done |= self._see_work((CHECK,))
        self._has_made_tensors |= op.kind is ops.Kind.COMPUTES
        self._has_made_tensors |= op.name == ops.TAKES_DATA

    def see_use(self, name: str) -> None:
        if name in _tensor_uses.READS and not self._has_made_tensors:
            self._see_work((CHECK,))

    def hear_question(self, ask: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(ask)
        def heard(*args: Any, **kwargs: Any) -> Any:
            self._wants_gpu |= not is_insider(sys._getframe(1))
            return ask(*args, **kwargs)

        return heard

    def _leave_after_op(self, caller: Any) -> None:
        """A mode slows each op and rounds a few otherwise, but cannot leave in one."""

        def leave(frame: Any, *_: object) -> None:
            if frame is caller:
                sys.setprofile(None)
                self._leave()

        sys.setprofile(leave)

    def _leave(self) -> None:
        replace_modes([mode for mode in list_modes() if mode is not self])

    @contextmanager
    def on_this_thread(self) -> Iterator[None]:
        # The modes of a fork's parent expect to be on top when they end.
        replace_modes([self, *list_modes()])
        try:
            yield
        finally:
            self._leave()


def post(undo: ExitStack, see_work: Callable[..., bool]) -> None:
    lookout, start_cuda = _Lookout(see_work), torch.cuda._lazy_init

    def start_cuda_seen() -> None:
        see_work((CHECK,))
        start_cuda()

    if threading.current_thread() is not threading.main_thread():
        see_work()  # No mode can be put on the threads that already run.
        return
    undo.enter_context(lookout.on_this_thread())
    follow_threads(undo, lambda _: lookout.on_this_thread(), lambda: None)
    undo.enter_context(replaced(torch.cuda, "_lazy_init", start_cuda_seen))
    for module, name in (
        *((x, "is_available") for x in (torch.cuda, torch.accelerator)),
        *((x, "device_count") for x in (torch.cuda, torch.accelerator)),
        (torch.accelerator, "current_accelerator"),
    ):
        heard = lookout.hear_question(getattr(module, name))
        undo.enter_context(replaced(module, name, heard))
    undo.enter_context(_tensor_uses.patches)
    undo.enter_context(_tensor_uses.noticed_by(lookout.see_use))
