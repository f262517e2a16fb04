"""Notices the functions of PyTorch that an older thread calls."""

import functools
import re
import sys
import threading
from contextlib import AbstractContextManager, nullcontext
from types import BuiltinFunctionType, FunctionType, MethodDescriptorType
from typing import Any

import torch

from ._call_events import heard_by
from ._tensor_uses import MOVES, READS, note_use

_FUNCTIONS = BuiltinFunctionType, FunctionType, MethodDescriptorType
_OPERATORS = torch._ops.OpOverload, torch._ops.OpOverloadPacket
#: They only carry elements, or ask for none.
_CARRIES = (
    r"stack|cat|concat\w*|clone|\w*pin_memory|\w+_like|new_(?!tensor)\w+"
    r"|record_stream|requires_grad_"
)
_NUMBER_READS = "equal", "allclose", "is_nonzero"


def _have_tensor(ports: Any) -> bool:
    return any(str(x.type) in ("Tensor", "List[Tensor]") for x in ports)


@functools.cache
def _computes(name: str) -> bool:
    packet = getattr(torch.ops.aten, name, None)
    if not isinstance(packet, _OPERATORS) or re.fullmatch(_CARRIES, name):
        return False
    overloads = [getattr(packet, x) for x in packet.overloads()]
    overloads = [x for x in overloads if _have_tensor(x._schema.arguments)]
    if any(x.is_view for x in overloads):
        return False
    return name in _NUMBER_READS or any(
        x._schema.is_mutable or _have_tensor(x._schema.returns) for x in overloads
    )


def _is_compiled(callee: Any) -> bool:
    return type(callee) is FunctionType and "get_compiler_config" in vars(callee)


def _name_use(callee: Any) -> str | None:
    """It asks nothing of an unknown object, which could answer with code of its own."""
    if issubclass(type(callee), _OPERATORS):
        name = str(callee).split(".")[1]
    elif type(callee) is torch._C.ScriptFunction or _is_compiled(callee):
        return "a compiled function"
    elif type(callee) in _FUNCTIONS:
        home = str(getattr(callee, "__module__", None))
        if home == "torch.nn.functional":
            return str(callee.__name__)
        is_method = callee.__qualname__.startswith(("Tensor.", "TensorBase."))
        if not is_method and home.partition(".")[0] != "torch":
            return None
        name = callee.__name__
    else:
        return None
    return name if name in MOVES + READS or _computes(name) else None


def noticing() -> AbstractContextManager[None]:
    """It covers the other threads that are running now."""
    older = set(sys._current_frames()) - {threading.get_ident()}

    def hear(callee: Any, first: Any) -> None:
        if threading.get_ident() in older and (name := _name_use(callee)):
            note_use(name)

    return heard_by(hear) if older else nullcontext()
