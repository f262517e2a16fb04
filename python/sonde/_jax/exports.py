"""Looks into a function of `jax.export`, which JAX holds as StableHLO."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from jax._src import core
from jax._src.export import _export
from jax._src.interpreters import mlir
from jax._src.lib.mlir import ir
from jax._src.lib.mlir.dialects import hlo

from . import choices, jaxprs, losses


def _list_choices(functions: Any, exported: Any) -> list[tuple[Any, Any]]:
    return choices.list_lowered_choices(functions, "jvp(" in exported.mlir_module())


def picks_index(exported: Any) -> bool:
    with mlir.make_ir_context():
        module = ir.Module.parse(exported.mlir_module())
        return bool(_list_choices(module.body.operations, exported))


def _find_source(exported: Any) -> Any:
    """A function that was not stored keeps its jaxpr, to export its derivative."""
    if not exported.has_vjp():
        return None
    return inspect.getclosurevars(exported._get_vjp).nonlocals.get("jaxpr")


def has_loss(exported: Any) -> bool:
    """Lowering has dropped it, unless it is a result."""
    if exported.fun_name == "fun_vjp_jax":  # The backward of another exported one.
        return False
    if source := _find_source(exported):
        return losses.has_marks(source.jaxpr) or losses.lacks_marks(source.jaxpr)
    return "jvp(" in exported.mlir_module()


def reveal_loss(equation: Any) -> Any:
    """Returns a call of the jaxpr that was exported, if only that has its loss."""
    exported = equation.params["exported"]
    source = _find_source(exported)
    if not source or exported.nr_devices > 1 or losses.lacks_marks(source.jaxpr):
        return equation
    is_static = all(core.is_constant_shape(x.shape) for x in source.in_avals)
    if not (is_static and losses.has_marks(source.jaxpr)):
        return equation
    return jaxprs.to_call(equation, source)


def _lower_has_nan(value: Any) -> Any:
    """Unlike `jnp.isnan(x).any()`, it takes a value whose shape is not known."""
    flag = ir.RankedTensorType.get([], ir.IntegerType.get_signless(1))
    flags, none = (
        mlir.compare_hlo(value, value, "NE"),
        mlir.ir_constant(np.array(False)),
    )
    axes = mlir.dense_int_array(range(value.type.rank))
    reduction = hlo.ReduceOp([flag], [flags], [none], axes)
    block = reduction.regions[0].blocks.append(flag, flag)
    with ir.InsertionPoint(block):
        hlo.return_([hlo.or_(*block.arguments)])
    return reduction.result


@contextmanager
def if_has_nan(value: Any) -> Iterator[None]:
    """What the block lowers runs only then."""
    branch = hlo.IfOp([], _lower_has_nan(value))
    with ir.InsertionPoint(branch.true_branch.blocks.append()):
        yield
        hlo.return_([])
    with ir.InsertionPoint(branch.false_branch.blocks.append()):
        hlo.return_([])


def define_call(name: str, lower_sink: Callable[[Any, Any], object]) -> Any:
    """The op calls an exported function, and hands on what that picks an index by."""

    def lower(context: Any, *args: Any, exported: Any) -> Any:
        functions = context.module_context.module.body.operations
        num_own = len(functions)
        results = _export._call_exported_lowering(context, *args, exported=exported)
        for op, scores in _list_choices(list(functions)[num_own:], exported):
            with ir.InsertionPoint(op), op.location:
                lower_sink(context, scores)
        return results

    primitive = core.Primitive(name)
    primitive.multiple_results = True
    primitive.def_effectful_abstract_eval(_export._call_exported_abstract_eval)
    mlir.register_lowering(primitive, lower)
    return primitive
