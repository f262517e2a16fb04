"""The tensor types from before `device`, such as `torch.cuda.FloatTensor`."""

import functools
from contextlib import ExitStack
from typing import Any

import torch

from ..._patching import replaced
from ..pytorch.hooks import wrap
from ..pytorch.recorder import Recorder

_NAMES = [
    "Float",
    "Double",
    "Half",
    "BFloat16",
    "Byte",
    "Char",
    "Short",
    "Int",
    "Long",
    "Bool",
]


class _TensorType(type):
    dtype: torch.dtype
    is_cuda = True

    def __instancecheck__(cls, instance: object) -> bool:
        is_tensor = isinstance(instance, torch.Tensor)
        return is_tensor and instance.is_cuda and instance.dtype == cls.dtype  # type: ignore[attr-defined]

    def __call__(cls, *args: Any, device: Any = "cuda") -> torch.Tensor:
        if len(args) == 1 and isinstance(args[0], torch.Size):
            args = tuple(args[0])
        if all(isinstance(size, int) for size in args):
            return torch.empty(args or 0, dtype=cls.dtype, device=device)
        return torch.as_tensor(*args, dtype=cls.dtype, device=device)


def _clear_default_device() -> None:
    torch.set_default_device(None)
    # That leaves a None, on which `get_default_device` fails.
    del torch._GLOBAL_DEVICE_CONTEXT.device_context


def _set_default(undo: ExitStack, recorder: Recorder, set_type: Any, kind: Any) -> None:
    if isinstance(kind, str) and kind.startswith("torch.cuda."):
        kind = getattr(torch.cuda, kind.rpartition(".")[2])
    undo.close()
    if not isinstance(kind, _TensorType):
        set_type(kind)
        return

    def make(_: Recorder, new: Any, cls: type, *args: Any, **kwargs: Any) -> Any:
        if cls is torch.Tensor and not kwargs:
            return kind(*args)
        return new(cls, *args, **kwargs)

    torch.set_default_device("cuda")
    undo.callback(_clear_default_device)
    torch.set_default_dtype(kind.dtype)
    wrap(undo, torch.Tensor, "__new__", make)


def install(undo: ExitStack) -> None:
    for name in (f"{name}Tensor" for name in _NAMES):
        kind = _TensorType(name, (), {"dtype": getattr(torch, name).dtype})
        undo.enter_context(replaced(torch.cuda, name, kind))
    set_default = functools.partial(_set_default, undo.enter_context(ExitStack()))
    wrap(undo, torch, "set_default_tensor_type", set_default)
