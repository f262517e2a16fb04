"""Keeps a recording's mode on where the program switches `__torch_function__` off."""

import sys
from contextlib import ExitStack
from typing import Any

import torch
from torch.overrides import _pop_mode, _push_mode

from ..._callers import INSIDERS, is_insider
from ..._patching import rebound, replaced
from ..._tensor_uses import noticed_by
from .recorder import find_recorder
from .running import running
from .tensors import unwatched

_NAME = "DisableTorchFunction"


class DisableTorchFunction:
    """It switches off all subclasses, and the other modes that are on."""

    def __enter__(self) -> None:
        self._undo = undo = ExitStack()
        recorder = find_recorder()
        if recorder is None or not recorder.calls.is_on():
            undo.enter_context(unwatched())
            return
        for _ in range(torch._C._len_torch_function_stack()):
            undo.callback(_push_mode, _pop_mode())
        _push_mode(recorder.calls)
        undo.callback(_pop_mode)
        undo.enter_context(torch._C.DisableTorchFunctionSubclass())

    def __exit__(self, *_: object) -> None:
        self._undo.close()


def _find_missing(name: str) -> Any:
    """A module calls it only for a name that it lacks, so the others stay as quick."""
    if name != _NAME:
        raise AttributeError(f"module 'torch._C' has no attribute '{name}'")
    return unwatched if is_insider(sys._getframe(1)) else DisableTorchFunction


def _see_use(name: str) -> None:
    """The program may have held PyTorch's own class since before the check."""
    if name not in ("tolist", "numpy", "cpu") or running.call:
        return
    recorder = torch._C._is_torch_function_all_disabled() and find_recorder()
    if recorder and not (is_insider(sys._getframe(3)) or recorder.thread.get_reason()):
        recorder.thread.note_gap(
            f"'{name}' was not judged, as __torch_function__ is off; "
            f"look up torch._C.{_NAME} inside the check"
        )


def install(undo: ExitStack) -> None:
    undo.enter_context(replaced(torch._C, "__getattr__", _find_missing))
    undo.enter_context(noticed_by(_see_use))
    delattr(torch._C, _NAME)
    undo.callback(setattr, torch._C, _NAME, unwatched)
    undo.enter_context(rebound(_NAME, unwatched, DisableTorchFunction, INSIDERS))
