"""The names under which calls are recorded."""

import functools
import re
from typing import Any

import torch

#: They touch no data, and would be most of a recording.
_IGNORED = re.compile(
    r"torch\.(Tensor\.)?(shape|size|n?dim|ndimension|numel|__len__|stride|dtype|layout"
    r"|requires_grad_?|grad_fn|element_size|data_ptr|__hash__|_version|storage_offset"
    r"|untyped_storage|backward|register_hook|is_(?!cuda|cpu|pinned|nonzero)\w+"
    r"|(requires_)?grad\.__set__|_has_compatible_shallow_copy_type)"
    r"|torch\.autograd\.(backward|grad)|torch\._C\._set_grad_enabled|profiler\..*"
)

#: Under a mode PyTorch computes these in another way, so a rule judges them whole.
_RUN_PLAINLY = re.compile(
    r"torch\.(Tensor\.)?(matmul|__r?matmul__|unravel_index)|.*\.cross_entropy"
    r"|torch\.linalg\.(matmul|svdvals|eigvalsh?|matrix_norm|norm|cond|matrix_rank)"
)

#: They return their operand if it is already where they are to put it.
CONVERSIONS = frozenset(
    [f"torch.Tensor.{name}" for name in ("to", "cuda", "cpu", "type", "type_as")]
    + ["torch.as_tensor", "torch.asarray", "aten.to"]
)
#: A rule judges each of them whole, and their kernels would be those of a CPU.
MOVES = frozenset(
    f"torch.Tensor.{name}"
    for name in ("to", "cuda", "cpu", "type", "type_as", "pin_memory", "copy_")
) | {"aten.to"}

#: With no `device` they make a tensor on the host, wherever their operands are.
FACTORIES = frozenset(
    f"torch.{name}"
    for name in (
        *("arange", "empty", "eye", "full", "linspace", "logspace", "ones", "rand"),
        *("randint", "randn", "randperm", "zeros", "scalar_tensor"),
    )
)

#: They do so too, unless they are given one tensor.
FROM_DATA = frozenset(("torch.tensor", "torch.as_tensor", "torch.asarray"))

#: The rules look for the first argument of these by position. It has this keyword.
FIRST_KEYWORDS = {
    "torch.tensor": "data",
    "torch.as_tensor": "data",
    "torch.asarray": "obj",
    "torch.linalg.norm": "input",
    "torch.linalg.matrix_norm": "input",
}

#: They read elements with no kernel that a mode could see.
PYTHON_READS = frozenset(
    f"torch.Tensor.{name}" for name in ("tolist", "numpy", "__array__", "__format__")
)

#: Their result is where their first operand is, wherever the others are.
FOLLOWERS = frozenset(
    ["torch.Tensor.__getitem__", "torch.Tensor.reshape_as"]
    + [f"{x}._nested_view_from_jagged" for x in ("torch", "aten")]
)

#: Their last result, a tensor of lengths, is on the host.
PACKERS = frozenset(("torch._pack_padded_sequence", "torch._pad_packed_sequence"))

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


@functools.cache
def is_ignored(name: str) -> bool:
    return bool(_IGNORED.fullmatch(name))


def has_kernels(name: str) -> bool:
    """Returns true if the kernels of such a call are recorded."""
    return name not in MOVES and not _RUN_PLAINLY.fullmatch(name)


def needs_cuda(error: Exception) -> bool:
    """Returns true for what an op says when it has no kernel for the CPU."""
    words = r"from the 'CPU' backend|(must|to) be a CUDA|\.is_cuda\(\)|only.* CUDA"
    return bool(re.search(words, str(error)))
