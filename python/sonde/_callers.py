"""Tells the program's own calls from those of PyTorch and of Sonde."""

from types import FrameType

INSIDERS = "torch", "sonde"


def get_package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def is_insider(frame: FrameType) -> bool:
    return get_package(frame) in INSIDERS
