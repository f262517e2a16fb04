"""Gives the program other objects than PyTorch itself gets under the same names."""

import sys
from contextlib import ExitStack
from types import FrameType, ModuleType
from typing import Any

_INSIDERS = "torch", "sonde"


def get_package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def is_insider(frame: FrameType) -> bool:
    return get_package(frame) in _INSIDERS


def _rebind(old: dict[str, Any], new: dict[str, Any]) -> None:
    """Changes the names that the program's modules have imported."""
    for title, module in list(sys.modules.items()):
        if type(module) is ModuleType:
            for name, item in old.items():
                is_imported = vars(module).get(name) is item
                if is_imported and title.partition(".")[0] not in _INSIDERS:
                    setattr(module, name, new[name])


def rebind_imports(
    undo: ExitStack, originals: dict[str, Any], stand_ins: dict[str, Any]
) -> None:
    _rebind(originals, stand_ins)
    undo.callback(_rebind, stand_ins, originals)
