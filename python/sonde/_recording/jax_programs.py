"""Prints the programs that JAX runs, with the waivers that their source has."""

import re
from typing import Any

import jax
from jax._src import pjit
from jax._src.lib.mlir import ir

from .._waivers import find_reason, has_waivers

_FRAME = re.compile(r'"([^"]+)"\("([^"]+)":(\d+):\d')
_PRINTING = dict.fromkeys(
    ("print_generic_op_form", "enable_debug_info", "use_local_scope"), True
)


def lower_call(args: Any, params: dict[str, Any]) -> Any:
    def call(*operands: Any) -> Any:
        return pjit.jit_p.bind(*operands, **params)

    return jax.jit(call).lower(*args)


def _list_own_places(location: object, name: str) -> list[tuple[str, int]]:
    """Leaves out the callers of `name`, which are those of its first call."""
    places = []
    for function, file, line in _FRAME.findall(str(location)):
        places.append((file, int(line)))
        if function.rpartition(".")[2] == name:
            return places
    return []


def print_program(lowered: Any, name: str) -> str:
    """`name` is that of the jitted function."""
    module = lowered.compiler_ir().operation
    text = str(module.get_asm(**_PRINTING))
    if not any(map(has_waivers, {file for _, file, _ in _FRAME.findall(text)})):
        return text

    def waive(op: Any) -> Any:
        if reason := find_reason(_list_own_places(op.location, name)):
            op.attributes["trace.allow_sync"] = ir.StringAttr.get(reason)
        return ir.WalkResult.ADVANCE

    with module.context:
        copy = module.clone(ip=False)
        copy.operation.walk(waive)
        return str(copy.operation.get_asm(**_PRINTING))
