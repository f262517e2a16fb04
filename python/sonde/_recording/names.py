"""The names under which calls are recorded."""

import functools
from typing import Any

import torch

#: They touch no data, and would be most of a recording.
METADATA = frozenset(
    f"torch.Tensor.{name}"
    for name in (
        *("shape", "size", "dim", "ndim", "numel", "__len__", "stride", "dtype"),
        *("layout", "requires_grad", "grad_fn", "is_leaf", "is_cuda", "is_meta"),
        *("is_sparse", "is_nested", "is_contiguous", "is_floating_point"),
        *("is_complex", "element_size", "data_ptr", "__hash__"),
    )
)

#: With no `device` they make a tensor on the host, wherever their operands are.
FACTORIES = frozenset(
    f"torch.{name}"
    for name in (
        *("arange", "empty", "eye", "full", "linspace", "logspace", "ones", "rand"),
        *("randint", "randn", "randperm", "zeros", "scalar_tensor"),
    )
)

#: Their last result, a tensor of lengths, is on the host.
PACKERS = frozenset(("torch._pack_padded_sequence", "torch._pad_packed_sequence"))

BACKWARDS = frozenset(
    ("torch.Tensor.backward", "torch.autograd.backward", "torch.autograd.grad")
)

_MODULES = {
    "torch._C._nn": "torch.nn.functional",
    "torch._C._linalg": "torch.linalg",
    "torch._C._special": "torch.special",
    "torch._C._fft": "torch.fft",
    "torch.functional": "torch",
}


@functools.lru_cache(maxsize=4096)
def get_name(function: Any) -> str:
    """Returns a name such as `torch.Tensor.item` or `aten.nonzero`."""
    if isinstance(function, torch._ops.OpOverload):
        function = function.overloadpacket
    if isinstance(function, torch._ops.OpOverloadPacket):
        return str(function)
    name = getattr(function, "__name__", type(function).__name__)
    if name in ("__get__", "__set__"):
        field = getattr(function.__self__, "fget", function.__self__).__name__
        return f"torch.Tensor.{field}" + ".__set__" * (name == "__set__")
    if getattr(function, "__qualname__", "").startswith(("TensorBase.", "Tensor.")):
        return f"torch.Tensor.{name}"
    module = getattr(function, "__module__", None) or "torch"
    module = _MODULES.get(module, module)
    return f"{module}.{name.removeprefix(module.rpartition('.')[2] + '_')}"
