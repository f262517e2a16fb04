"""Tells tensors apart, and finds their elements."""

from collections.abc import Iterable
from typing import Any

import torch
from torch._C import _storage_id
from torch._C._functorch import get_unwrapped, is_functorch_wrapped_tensor

from .._recording.literals import ELEMENT_TYPES

#: A tensor without a reference to it: its storage, address, shape, strides and
#: dtype. It is a plain tuple, as several are made for each op.
View = tuple[Any, int, tuple[int, ...], tuple[int, ...], torch.dtype]

TYPE_NAMES = {
    getattr(torch, name): text
    for name, text in ELEMENT_TYPES.items()
    if hasattr(torch, name)
}
FLOATS = frozenset(x for x in TYPE_NAMES if x.is_floating_point or x.is_complex)

PLAIN = torch.Tensor, torch.nn.Parameter
_LITERALS = frozenset({int, float, bool, type(None)})


def get_view(tensor: torch.Tensor) -> View:
    return (
        _storage_id(tensor),
        tensor.data_ptr(),
        tensor.shape,
        tensor.stride(),
        tensor.dtype,
    )


def unwrap(tensor: Any) -> list[torch.Tensor]:
    """Returns the arrays that hold the elements of any tensor."""
    if is_functorch_wrapped_tensor(tensor):
        return unwrap(get_unwrapped(tensor))
    if hasattr(tensor, "__tensor_flatten__"):
        inner = [getattr(tensor, name) for name in tensor.__tensor_flatten__()[0]]
        return [x for part in inner if torch.is_tensor(part) for x in unwrap(part)]
    with torch._C.DisableTorchFunction():
        has_no_data = isinstance(tensor, torch._subclasses.FakeTensor)
        if has_no_data or tensor.is_meta or torch.nn.parameter.is_lazy(tensor):
            return []
        if tensor.is_mkldnn:
            return [tensor.detach().to_dense()]
        if tensor.is_sparse:
            return [tensor._values()]
        if tensor.is_nested or tensor.layout is not torch.strided:
            return [tensor.detach().values()]
        if not torch._C._has_storage(tensor):
            return []
        if type(tensor) in PLAIN:
            return [tensor]
        if torch._C._dispatch_keys(tensor).has(torch._C.DispatchKey.Python):
            return []
        return [tensor.detach()]


def _find_view(tensor: torch.Tensor) -> View | None:
    """Returns None unless the tensor is an array in some device's memory."""
    if type(tensor) not in PLAIN or tensor.is_meta:
        return None
    try:
        return get_view(tensor)
    except RuntimeError:  # It is sparse, nested or a wrapper. Asking first is slower.
        return None


def find_storage(item: Any) -> Any:
    """Returns None for anything but a plain array."""
    try:
        return _storage_id(item) if type(item) in PLAIN else None
    except RuntimeError:
        return None


def show(argument: Any) -> Any:
    """Returns an argument with views for its tensors, and lists for its tuples."""
    if type(argument) in _LITERALS:
        return argument
    if isinstance(argument, torch.Tensor):
        if view := _find_view(argument):
            return view
        views = [get_view(part) for part in unwrap(argument)]
        return views[0] if len(views) == 1 else views
    if isinstance(argument, list | tuple):
        return list(map(show, argument))
    # Anything else may keep tensors alive.
    is_literal = type(argument).__module__ in ("builtins", "torch")
    return argument if is_literal and not isinstance(argument, dict) else ...


def list_tensors(item: Any) -> list[tuple[torch.Tensor, View]]:
    """Returns the arrays in a tensor, or in lists of them."""
    if isinstance(item, torch.Tensor):
        if view := _find_view(item):
            return [(item, view)]
        return [(part, get_view(part)) for part in unwrap(item)]
    if isinstance(item, list | tuple):
        return [found for part in item for found in list_tensors(part)]
    return []


def has_memory(tensor: torch.Tensor) -> bool:
    """FSDP frees the memory of tensors that it keeps."""
    return bool(tensor.numel() and tensor.untyped_storage().nbytes())


def revive(found: Iterable[torch.Tensor | None]) -> list[torch.Tensor]:
    """An object that a weak reference gives may not own its tensor until this."""
    tensors = [tensor for tensor in found if tensor is not None]
    for tensor in tensors:
        tensor._fix_weakref()
    return tensors
