"""Gives each call that names a device one form: a `device` keyword."""

from dataclasses import dataclass
from typing import Any

import torch

from .devices import Destination, Devices, Side, is_missing
from .stacks import Place
from .trace import Trace

_SIDES = {"torch.Tensor.cpu": Side.HOST, "torch.Tensor.cuda": Side.DEVICE}
_TO_OTHER = "torch.Tensor.to", "torch.Tensor.type_as"


@dataclass
class Request:
    """A call as it will run."""

    function: Any
    args: tuple[Any, ...]
    kwargs: dict[str, Any]


def find_destination(
    name: str, request: Request, place: Place, trace: Trace, devices: Devices
) -> Destination | None:
    """Also sends a request for a GPU to the CPU, where there is no GPU."""
    if request.kwargs.get("pin_memory") and is_missing("cuda"):
        request.kwargs = {**request.kwargs, "pin_memory": False}
    args, kwargs = request.args, request.kwargs
    if name == "torch.Tensor.pin_memory" and is_missing("cuda"):
        request.function, request.args, request.kwargs = torch.clone, args[:1], {}
    if name in _SIDES:
        if _SIDES[name] is Side.DEVICE and is_missing("cuda"):
            request.function = lambda tensor, *_, **__: tensor
        return _SIDES[name]
    if name == "torch.Tensor.type" and isinstance(args[-1], type):
        return devices.resolve(
            "cuda" if getattr(args[-1], "is_cuda", False) else "cpu", place
        )
    if (device := kwargs.get("device")) is not None:
        if is_missing(device):
            request.kwargs = {**kwargs, "device": "cpu"}
        return devices.resolve(device, place)
    if (
        name not in _TO_OTHER
        or len(args) < 2
        or isinstance(args[1], torch.dtype | type)
    ):
        return None
    if isinstance(args[1], torch.Tensor):
        return trace.get_value(args[1])
    if is_missing(args[1]):
        request.args = args[0], "cpu", *args[2:]
    return None if args[1] is None else devices.resolve(args[1], place)


def describe_move(
    name: str, request: Request, destination: Destination
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """Returns the arguments to record."""
    args, kwargs = request.args, dict(request.kwargs)
    if name in _TO_OTHER:
        if any(argument is True for argument in args[2:4]):
            kwargs["non_blocking"] = True
        args = args[:1]
    kwargs["device"] = (
        destination.value if isinstance(destination, Side) else destination
    )
    return args, kwargs


def set_apart(tensor: torch.Tensor) -> torch.Tensor:
    """Returns another object with the same elements, for a move that copied none."""
    if not tensor.requires_grad:
        return tensor.detach()
    return tensor.view_as(tensor) if tensor.layout == torch.strided else tensor.clone()
