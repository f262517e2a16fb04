"""Hides from a program that its tensors are fake, or it would skip its reads.

PyTorch still learns the truth, and so does the package that has made the fake mode.
"""

import sys
from contextlib import ExitStack
from types import FrameType, ModuleType
from typing import Any

import torch
from torch._subclasses import fake_tensor

from ..._callers import INSIDERS, get_package, is_insider
from ..._patching import rebound, replaced
from .recorder import find_recorder

_MAKER = "_sonde_maker"
_FakeTensor, _is_fake = fake_tensor.FakeTensor, fake_tensor.is_fake


def _is_told(item: object, asker: FrameType) -> bool:
    maker = getattr(getattr(item, "fake_mode", None), _MAKER, None)
    return not find_recorder() or maker in ("torch", get_package(asker))


class _Discreet(type(_FakeTensor)):  # type: ignore[misc]
    def __instancecheck__(cls, item: object) -> bool:
        if cls is not FakeTensor:
            return bool(super().__instancecheck__(item))
        return isinstance(item, _FakeTensor) and _is_told(item, sys._getframe(1))


class FakeTensor(_FakeTensor, metaclass=_Discreet):  # type: ignore[misc,valid-type]
    """The class, as the program gets it."""


def is_fake(item: object) -> bool:
    return _is_fake(item) and _is_told(item, sys._getframe(1))


_ORIGINALS = {"FakeTensor": _FakeTensor, "is_fake": _is_fake}
_STAND_INS = {"FakeTensor": FakeTensor, "is_fake": is_fake}


class _DiscreetModule(ModuleType):
    def __getattribute__(self, name: str) -> Any:
        found = super().__getattribute__(name)
        if name in _STAND_INS and not is_insider(sys._getframe(1)):
            return _STAND_INS[name]
        return found


def install(undo: ExitStack) -> None:
    make = fake_tensor.FakeTensorMode.__init__

    def make_mode(mode: Any, *args: Any, **kwargs: Any) -> None:
        setattr(mode, _MAKER, get_package(sys._getframe(1)))
        make(mode, *args, **kwargs)

    undo.enter_context(replaced(fake_tensor.FakeTensorMode, "__init__", make_mode))
    for name, original in _ORIGINALS.items():
        undo.enter_context(rebound(name, original, _STAND_INS[name], INSIDERS))
    for module in torch._subclasses, fake_tensor:
        undo.callback(setattr, module, "__class__", type(module))
        module.__class__ = _DiscreetModule
