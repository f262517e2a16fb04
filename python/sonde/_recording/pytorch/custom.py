"""Runs an operator from outside PyTorch so that the calls of its body are seen."""

import functools
from typing import TYPE_CHECKING, Any

import torch
from torch._C import DispatchKey
from torch._library.custom_ops import OPDEFS

from .arguments import list_tensors

if TYPE_CHECKING:
    from .recorder import Recorder

_PLAIN = torch.Tensor, torch.nn.Parameter
#: The rules judge these whole.
_OWN = frozenset(
    ["aten", "prim", "prims", "profiler", "quantized", "mkldnn", "inductor", "fsdp"]
)


@functools.lru_cache(maxsize=4096)
def is_custom(func: Any) -> bool:
    if isinstance(func, torch._ops.OpOverloadPacket):
        namespace = func._qualified_op_name.partition("::")[0]
    elif isinstance(func, torch._ops.OpOverload):
        namespace = func.namespace
    else:
        return False
    return namespace not in _OWN and "c10d" not in namespace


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
    if is_opaque or any(x.is_hollow for x in values):
        result = func(*args, **kwargs)
        if (
            any(x.side.is_on_device for x in values)
            and not recorder.thread.get_reason()
        ):
            recorder.thread.note_gap(
                f"the body of '{func.overloadpacket}' cannot be seen without a GPU; "
                "if its waits are known, call it under `sonde.allow`"
            )
        return result
    with torch._C._EnableTorchFunction(), recorder.in_hook(), recorder.kernels:
        return func.redispatch(torch._C.DispatchKeySet(key), *args, **kwargs)
