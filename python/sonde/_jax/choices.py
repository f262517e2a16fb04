"""Knows the ops that pick an index by numbers, in a jaxpr, in StableHLO and in HLO.

A sort picks indices if it carries more than one array, and `searchsorted` does where it
compares in the total order, which puts a NaN last.
"""

import re
from collections.abc import Iterator
from typing import Any

import jax.numpy as jnp
from jax._src.lib.mlir import ir

from . import jaxprs

_CHOOSERS = "argmax", "argmin", "top_k", "approx_top_k", "le_to", "lt_to"
#: JAX's own jitted helpers that put NaNs last on purpose, or hand them on.
_PLACE_NANS = (
    *("_unique_sorted_mask", "_in1d", "_intersect1d_sorted_mask", "_intersect1d_size"),
    *("_setxor1d_size", "_interp", "_calc_P_Q"),
)
#: These give values, and carry an index only for their gradient or their vectors.
_SORT_VALUES = "sort", "partition", "_quantile", "svd"


def is_of_library(equation: Any) -> bool:
    """Whether it is a part of a function of JAX that does right by a NaN."""
    return any(
        code.co_name in _PLACE_NANS + _SORT_VALUES
        and code.co_filename.startswith(jaxprs.JAX_FOLDER)
        and not code.co_filename.endswith("lax.py")
        for code in jaxprs.list_traced_code(equation)
    )


def _is_for_gradient(equation: Any) -> bool:
    """Whether JAX has added an array of indices to a sort."""
    return any(x.co_name == "_sort_jvp" for x in jaxprs.list_traced_code(equation))


def list_scores(equation: Any) -> list[Any]:
    """Returns the operands that an op of a jaxpr picks an index by."""
    name, operands = equation.primitive.name, equation.invars
    if name == "sort" and len(operands) > 1 + _is_for_gradient(equation):
        operands = operands[: equation.params["num_keys"]]
    elif name not in _CHOOSERS:
        return []
    return [x for x in operands if jnp.issubdtype(x.aval.dtype, jnp.inexact)]


def _list_lowered_scores(op: Any, function: str, has_gradient: bool) -> list[Any]:
    """`argmax` and `argmin` lower to a reduction of numbers with their indices."""
    operands = list(op.operands)
    if op.name == "stablehlo.reduce":
        types = [x.type.element_type for x in op.results]
        picks = len(types) == 2 and isinstance(types[1], ir.IntegerType)
        operands = operands[:1]
    elif op.name == "stablehlo.sort":
        # JAX adds an array of indices to the sort that it differentiates.
        picks = len(operands) > 1 + has_gradient or "argsort" in function
        # The comparison takes two elements of each array, and reads those of the keys.
        elements = list(op.regions[0].blocks[0].arguments)[::2]
        operands = [x for x, y in zip(operands, elements, strict=True) if any(y.uses)]
    elif op.name == "stablehlo.compare":
        picks = "TOTALORDER" in str(op)
    else:
        key = "name" if op.name == "stablehlo.composite" else "call_target_name"
        name = str(op.attributes[key]) if key in op.attributes else op.name
        picks = "topk" in name.lower().replace("_", "")
        operands = operands[:1]
    if not picks:
        return []
    return [x for x in operands if isinstance(x.type.element_type, ir.FloatType)]


def _walk(op: Any) -> Iterator[Any]:
    """It leaves out what a sort or a reduction does with single elements."""
    yield op
    if op.name not in ("stablehlo.sort", "stablehlo.reduce"):
        blocks = (block for region in op.regions for block in region.blocks)
        for inner in (x for block in blocks for x in block.operations):
            yield from _walk(inner.operation)


def list_lowered_choices(functions: Any, has_gradient: bool) -> list[tuple[Any, Any]]:
    """Returns each op of StableHLO that picks an index, with what it picks that by."""
    ops = {
        x.attributes["sym_name"].value: list(_walk(x.operation))
        for x in functions
        if x.operation.name == "func.func"
    }
    callees = {
        name: [x.attributes["callee"].value for x in own if x.name == "func.call"]
        for name, own in ops.items()
    }
    # The functions that run outside JAX's helpers. Those of one name get numbers.
    outside = [x for x in ops if not any(x in called for called in callees.values())]
    for name in outside:
        called = {x for x in callees.get(name, ()) if x not in outside}
        outside += (x for x in called if re.sub(r"(_\d+)+$", "", x) not in _PLACE_NANS)
    return [
        (op, scores)
        for name, own in ops.items()
        for op in own
        if name in outside or op.name not in ("stablehlo.sort", "stablehlo.compare")
        for scores in _list_lowered_scores(op, name, has_gradient)
    ]


def has_compiled_choice(text: str) -> bool:
    """Takes the text of XLA's executable."""
    reduces = r"= \(b?f\d\S*, [su]\d+\S*\) reduce\(|= \(b?f\d.*op_name=\"[^\"]*top_k\""
    orders = r"= \(.*\bb?f\d.*\) sort\(|= b?f\d.*op_name=\"[^\"]*(argsort|searchsorted)"
    return any(
        re.search(f"{reduces}|{orders}", line)
        and not any(f"jit({name})" in line for name in _PLACE_NANS)
        for line in text.splitlines()
    )
