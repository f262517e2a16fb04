"""CUDA's autocast. The CPU's does its work, with the same type."""

from contextlib import ExitStack
from typing import Any

import torch

from ..pytorch.hooks import wrap
from ..pytorch.recorder import Recorder


def _set_for_cpu(is_enabled: bool, dtype: torch.dtype) -> tuple[bool, torch.dtype]:
    earlier = torch.is_autocast_enabled("cpu"), torch.get_autocast_dtype("cpu")
    torch.set_autocast_enabled("cpu", is_enabled)
    torch.set_autocast_dtype("cpu", dtype)
    return earlier


def _enter(recorder: Recorder, enter: Any, region: Any) -> Any:
    result = enter(region)
    if region.device == "cuda":
        earlier = _set_for_cpu(region._enabled, region.fast_dtype)
        vars(region).setdefault("_sonde_earlier", []).append(earlier)
    return result


def _exit(recorder: Recorder, leave: Any, region: Any, *error: Any) -> Any:
    if earlier := vars(region).get("_sonde_earlier"):
        _set_for_cpu(*earlier.pop())
    return leave(region, *error)


def install(undo: ExitStack) -> None:
    wrap(undo, torch.autocast, "__enter__", _enter)
    wrap(undo, torch.autocast, "__exit__", _exit)
