"""Runs an operator from outside PyTorch so that the calls of its body are seen."""

import functools
from typing import TYPE_CHECKING, Any

import torch
from torch._C import DispatchKey
from torch._library.custom_ops import OPDEFS

from .arguments import list_tensors
from .tensors import unwatched

if TYPE_CHECKING:
    from .recorder import Recorder

_PLAIN = torch.Tensor, torch.nn.Parameter
#: The rules judge these whole.
_OWN = frozenset(
    ["aten", "prim", "prims", "profiler", "quantized", "mkldnn", "inductor", "fsdp"]
    + ["_quantized", "onednn", "mkl", "_dtensor", "torchvision"]
)
_ANY_DEVICE = "CompositeExplicitAutograd", "CompositeImplicitAutograd", ""


@functools.lru_cache(maxsize=4096)
def is_custom(func: Any) -> bool:
    if isinstance(func, torch._ops.OpOverloadPacket):
        namespace = func._qualified_op_name.partition("::")[0]
    elif isinstance(func, torch._ops.OpOverload):
        namespace = func.namespace
    else:
        return False
    return namespace not in _OWN and "c10d" not in namespace


def _is_in_python(func: Any, *keys: str) -> bool:
    """Returns true if Python has given it a kernel for one of `keys`."""
    prefix = func.name().replace("::", "/")
    return func.name() in OPDEFS or any(
        f"{prefix}/{key}" in torch.library._impls for key in (*keys, *_ANY_DEVICE)
    )


def note_body(recorder: "Recorder", name: object) -> None:
    if not recorder.thread.get_reason():
        recorder.thread.note_gap(
            f"the body of '{name}' cannot be seen; "
            "if its waits are known, call it under `sonde.allow`"
        )


def note_unseen(recorder: "Recorder", name: object, args: Any, kwargs: Any) -> None:
    """Names the call as not judged, if it may use the device."""
    with unwatched():
        tensors = list_tensors([*args, *kwargs.values()])
        values = [recorder.tensors.get_value(x, recorder.default) for x in tensors]
    if any(x.side.is_on_device for x in values):
        note_body(recorder, name)


def note_composite(recorder: "Recorder", func: Any, args: Any, kwargs: Any) -> None:
    """An operator with one kernel for all devices never comes to `run_body`."""
    packet = getattr(func, "overloadpacket", func)
    overloads = [getattr(packet, name) for name in packet.overloads()]
    if any(
        torch._C._dispatch_has_kernel(x.name())
        and x.has_kernel_for_dispatch_key(DispatchKey.CompositeImplicitAutograd)
        and not _is_in_python(x)
        for x in overloads
    ):
        note_unseen(recorder, packet, args, kwargs)


def run_body(recorder: "Recorder", func: Any, args: Any, kwargs: Any) -> Any:
    """It takes the kernel that a GPU would, if the CPU can run that."""
    tensors = list_tensors([*args, *kwargs.values()])
    values = [recorder.tensors.get_value(x, recorder.default) for x in tensors]
    key = DispatchKey.CUDA if any(x.is_cuda for x in tensors) else DispatchKey.CPU
    is_simulated = key == DispatchKey.CPU and any(x.side.is_on_device for x in values)
    is_opaque = any(
        type(x) not in _PLAIN or x.layout is not torch.strided for x in tensors
    )
    if is_simulated and func.has_kernel_for_dispatch_key(DispatchKey.CUDA):
        if func.name() in OPDEFS:
            key = DispatchKey.CUDA
        else:
            is_opaque = True
    is_opaque |= not _is_in_python(func, key.name)
    if is_opaque or any(x.is_hollow for x in values):
        result = func(*args, **kwargs)
        note_unseen(recorder, func.overloadpacket, args, kwargs)
        return result
    with recorder.in_body():
        return func.redispatch(torch._C.DispatchKeySet(key), *args, **kwargs)
