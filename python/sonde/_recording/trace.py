"""The calls and values of a recording. It keeps no tensor alive."""

import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import torch

from .literals import describe_type, print_literal, print_word
from .stacks import Stack

# Longer sequences are data, of which only the tensors matter.
_MAX_LITERALS = 16
_MAX_DEPTH = 8


@dataclass(eq=False, slots=True)
class Value:
    name: str
    type: str
    #: The call inside which it was made. Other calls cannot use it.
    scope: "Call | None" = None
    is_on_host: bool = False


@dataclass(eq=False, slots=True)
class Call:
    callee: str
    stack: Stack
    parent: "Call | None" = None
    arguments: str = ""
    operands: list[Value] = field(default_factory=list)
    results: list[Value] = field(default_factory=list)
    #: The kernels that it ran.
    body: "list[Call]" = field(default_factory=list)
    #: "host" or "device", if its results are not where its operands are.
    placement: str | None = None
    #: Why its syncs are intended.
    reason: str | None = None
    returns_number: bool = False


class Trace:
    def __init__(self) -> None:
        #: The tensors from before the run.
        self.arguments: list[Value] = []
        self.calls: list[Call] = []
        self.has_accelerator = False
        self._values: dict[int, tuple[weakref.ref[torch.Tensor], Value]] = {}
        self._count = 0

    def _find(self, tensor: torch.Tensor) -> Value | None:
        known = self._values.get(id(tensor))
        return known[1] if known and known[0]() is tensor else None

    def bind(self, tensor: torch.Tensor, value: Value) -> Value:
        self._values[id(tensor)] = weakref.ref(tensor), value
        return value

    def _define(self, tensor: torch.Tensor, scope: Call | None) -> Value:
        self._count += 1
        self.has_accelerator |= not (tensor.is_cpu or tensor.is_meta)
        return self.bind(tensor, Value(f"%{self._count}", describe_type(tensor), scope))

    def get_value(self, tensor: torch.Tensor, scope: Call | None = None) -> Value:
        value = self._find(tensor)
        if value is None:
            value = self._define(tensor, None)
            self.arguments.append(value)
        elif (maker := value.scope) and maker is not scope:
            # Such as a tensor that autograd has saved.
            value = self._define(tensor, None)
            maker.results.append(value)
        return value

    def keep_on_host(self, tensor: torch.Tensor) -> None:
        """Has no effect on a tensor that the run has already made or used."""
        with torch._C.DisableTorchFunction():
            if self._find(tensor) is None:
                self.get_value(tensor).is_on_host = True

    def add(
        self, call: Call, args: Sequence[object], kwargs: Mapping[str, object]
    ) -> Call:
        words = [self._print(call, argument) for argument in args]
        words += [
            f"{print_word(k)} = {self._print(call, v)}" for k, v in kwargs.items()
        ]
        call.arguments = ", ".join(words)
        (call.parent.body if call.parent else self.calls).append(call)
        return call

    def add_results(self, call: Call, result: object) -> None:
        if isinstance(result, torch.Tensor):
            call.results.append(self._define(result, call.parent))
        elif isinstance(result, list | tuple):
            if result and not isinstance(result[0], int | float | list):
                for element in result:
                    self.add_results(call, element)
        elif isinstance(result, int | float | complex):
            call.returns_number = True

    def _print(self, call: Call, item: object, depth: int = 0) -> str:
        if isinstance(item, torch.Tensor):
            item = self.get_value(item, call.parent)
        if isinstance(item, Value):
            call.operands.append(item)
            return item.name
        if depth == _MAX_DEPTH or not isinstance(item, list | tuple | slice):
            return print_literal(item)
        parts = (item.start, item.stop, item.step) if isinstance(item, slice) else item
        if len(parts) > _MAX_LITERALS:
            parts = [p for p in parts if isinstance(p, torch.Tensor | Value)] or [...]
        text = ", ".join([self._print(call, part, depth + 1) for part in parts])
        if isinstance(item, list):
            return f"[{text}]"
        return f"slice({text})" if isinstance(item, slice) else f"({text})"
