"""The value that each tensor stands for. It keeps no tensor alive.

A tensor that Sonde has not seen, such as a parameter around one that it has, is on
the side that its storage is marked with.
"""

import weakref
from typing import Any

import torch

from ..literals import print_shape
from ..sides import Root, Side
from ..trace import Call, Trace, Value
from .hollow import is_hollow
from .subclasses import is_wrapper, list_parts

_MARK = "_sonde_side"
_MIN_ENTRIES = 256
unwatched = torch._C.DisableTorchFunction


def find_storage(tensor: torch.Tensor) -> Any:
    try:
        return tensor.untyped_storage()
    except RuntimeError:
        if torch._C._functorch.is_functorch_wrapped_tensor(tensor):
            return find_storage(torch._C._functorch.get_unwrapped(tensor))
        return None  # It is sparse.


def is_on_simulated_device(storage: Any) -> bool:
    return getattr(getattr(storage, _MARK, None), "index", None) is not None


class Tensors:
    def __init__(self, trace: Trace, is_script: bool) -> None:
        self._trace = trace
        self.sides = trace.sides
        self._is_script = is_script
        self._values: dict[int, tuple[weakref.ref[torch.Tensor], Value]] = {}
        self._limit = _MIN_ENTRIES
        self._arguments: dict[int, Value] = {}
        #: The ids of what was passed to the model.
        self.inputs: set[int] = set()

    def find(self, tensor: torch.Tensor) -> Value | None:
        known = self._values.get(id(tensor))
        return known[1] if known and known[0]() is tensor else None

    def forget(self, tensor: torch.Tensor) -> None:
        self._values.pop(id(tensor), None)

    def find_mark(self, storage: Any) -> Side | None:
        """Only a device, and pinned memory, hold beyond the check that marked them."""
        side: Side | None = getattr(storage, _MARK, None)
        if side is None or side.owner is self.sides:
            return side
        if side.is_pinned:
            return self.sides.pinned
        return None if side.index is None else self.sides.get_device(side.index)

    def mark(self, storage: Any, side: Side) -> None:
        if storage is not None:
            setattr(storage, _MARK, side)

    def bind(self, tensor: torch.Tensor, value: Value) -> Value:
        self._values[id(tensor)] = weakref.ref(tensor), value
        if len(self._values) > self._limit:
            self._drop_dead()
        storage = find_storage(tensor)
        if self.find_mark(storage) is None:
            self.mark(storage, value.side)
        return value

    def _drop_dead(self) -> None:
        for key, (reference, _) in list(self._values.items()):
            if reference() is None:
                self._values.pop(key, None)
        self._limit = 2 * len(self._values) + _MIN_ENTRIES

    def _make_value(self, tensor: torch.Tensor, side: Side) -> Value:
        sides, device = self.sides, tensor.device
        if device.type not in ("cpu", "meta"):
            sides.has_accelerator = True
            side = sides.get_device(device.index or 0)
        elif sides.has_accelerator and side.index is not None and tensor.is_cpu:
            side = sides.host
        if tensor.is_nested:
            return self._trace.make_value(None, side, None)
        size = tensor.numel()
        magnitude = size.bit_length() if type(size) is int else None
        kernels = tensor.layout, type(tensor).__torch_dispatch__
        traits = tensor.dtype, tensor.dim(), magnitude, kernels
        # The parameter of a lazy module refuses `shape`.
        type_ = print_shape(tensor.size(), tensor.dtype)
        return self._trace.make_value(type_, side, traits, is_hollow(tensor))

    def define(self, tensor: torch.Tensor, side: Side, scope: Call | None) -> Value:
        value = self._make_value(tensor, side)
        value.scope = scope
        return self.bind(tensor, value)

    def _place(self, tensor: torch.Tensor, default: Side | None) -> Side:
        if side := self.find_mark(find_storage(tensor)):
            return side
        # No mode sees a wrapper being made.
        if parts := [x for x in list_parts(tensor) if not is_wrapper(x)]:
            return self.sides.join(self.get_value(x, default).side for x in parts)
        if default:
            return default
        if self._is_script:
            return self.sides.get_device(0) if tensor.is_meta else self.sides.host
        is_parameter = isinstance(tensor, torch.nn.Parameter)
        root = self.sides.model if is_parameter else Root(id(tensor) in self.inputs)
        return self.sides.assume(frozenset([root]))

    def get_value(
        self,
        tensor: torch.Tensor,
        default: Side | None = None,
        scope: Call | None = None,
    ) -> Value:
        """`default` is the side of a tensor of which nothing is known."""
        value = self.find(tensor)
        if value is None:
            return self.get_argument(tensor, self._place(tensor, default))
        if value.scope is None or value.scope is scope:
            return value
        # A kernel has made it for its call's own use, and autograd has saved it.
        return self.get_argument(tensor, value.side)

    def get_argument(self, tensor: torch.Tensor, side: Side) -> Value:
        """Binds `tensor` to a value that no call has made. Its like share that."""
        value = self._make_value(tensor, side)
        if self._arguments.setdefault(value.kind, value) is value:
            self._trace.arguments.append(value)
        return self.bind(tensor, self._arguments[value.kind])

    def keep_on_host(self, tensor: torch.Tensor) -> None:
        """Has no effect on a tensor that the run has already made or used."""
        with unwatched():
            self.get_value(tensor, self.sides.host)
