"""Gives the program other objects than PyTorch itself gets under the same names."""

from contextlib import ExitStack
from types import FrameType
from typing import Any

from ..._patching import rebound

_INSIDERS = "torch", "sonde"


def get_package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def is_insider(frame: FrameType) -> bool:
    return get_package(frame) in _INSIDERS


def rebind_imports(undo: ExitStack, name: str, original: Any, stand_in: Any) -> None:
    undo.enter_context(rebound(name, original, stand_in, _INSIDERS))
