"""Finds the values that count though no call may return them.

Those sinks are the loss of a gradient, and the numbers that an index is picked by.
"""

import functools
from collections.abc import Container, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax._src import api, core
from jax._src.debugging import debug_effect
from jax._src.interpreters import mlir
from jax._src.lib.mlir import ir
from jax._src.lib.mlir.dialects import hlo
from jax._src.util import weakref_lru_cache
from jax.ad_checkpoint import checkpoint_name

from .._patching import SharedPatches, replaced
from .._run import HAS_INFINITY, HAS_NAN
from . import alarms, jaxprs
from .arrays import find_flags, with_usual_settings

_LOSS = "the loss"
_MARK = "sonde.loss"
_CHOOSERS = frozenset(["argmax", "argmin", "top_k", "approx_top_k"])

#: It stays in a jaxpr, and lowers to nothing. Outside `jit` it is a call.
_mark_loss = jax.jit(functools.partial(checkpoint_name, name=_MARK), inline=True)


def _install(undo: ExitStack) -> None:
    check = api._check_scalar

    def check_and_mark(loss: Any) -> None:
        check(loss)
        with with_usual_settings():
            _mark_loss(loss)

    # `grad` and `value_and_grad` call it with what they differentiate.
    undo.enter_context(replaced(api, "_check_scalar", check_and_mark))


patches = SharedPatches(_install)


def _name_sink(equation: Any) -> str | None:
    """Returns what the operand is called, if that is a sink."""
    name = equation.primitive.name
    if name == "name" and equation.params["name"] == _MARK:
        return _LOSS
    if name in _CHOOSERS and jnp.issubdtype(equation.invars[0].aval.dtype, jnp.inexact):
        return f"the choice of '{name}'"
    return None


def _define(name: str, lower: Any) -> Any:
    primitive = core.Primitive(name)
    primitive.multiple_results = True
    primitive.def_effectful_abstract_eval(lambda *_, name: ([], {debug_effect}))
    mlir.register_lowering(primitive, lower)
    return primitive


def _raise_alarm(value: Any, name: str) -> tuple[()]:
    is_bad = ~jnp.isfinite(value) if name == _LOSS else jnp.isnan(value)
    alarms.ring_if(is_bad.any())
    return ()


def _lower_exit(_: Any, *values: Any, name: str) -> tuple[()]:
    for value in values:
        attributes = hlo.OptimizationBarrierOp([value]).attributes
        attributes["sonde.exit"] = ir.StringAttr.get(name)
        if name == _LOSS:
            attributes["sonde.role"] = ir.StringAttr.get("loss")
    return ()


_alarm_p = _define("sonde_alarm", mlir.lower_fun(_raise_alarm))
_exit_p = _define("sonde_exit", _lower_exit)


def _send(equation: Any, operands: Any, primitive: Any, name: str) -> Any:
    return equation.replace(operands, [], primitive, {"name": name}, {debug_effect})


def _add_to_sinks(jaxpr: Any, primitive: Any, left_out: Container[int] = ()) -> Any:
    """Returns the same jaxpr if it has none. `left_out` has ids of variables."""
    equations = []
    for equation in jaxpr.eqns:
        if (name := _name_sink(equation)) and id(equation.invars[0]) not in left_out:
            equations.append(_send(equation, equation.invars[:1], primitive, name))
        elif equation.primitive in jaxprs.WITH_BODIES:
            add = functools.partial(_add_to_sinks, primitive=primitive)
            changed = jaxprs.edit_bodies(equation, add)
            if changed is not equation:
                equation = changed.replace(effects={*equation.effects, debug_effect})
        equations.append(equation)
    if equations == list(jaxpr.eqns):
        return jaxpr
    return jaxpr.replace(eqns=equations, effects={*jaxpr.effects, debug_effect})


def add_exits(jaxpr: Any) -> Any:
    """Has blame look at each sink."""
    return _add_to_sinks(jaxpr, _exit_p)


def mute(jaxpr: Any) -> Any:
    """Only blame gets what `jax.debug` calls would."""
    equations = [
        _send(x, x.invars, _exit_p, "a call of jax.debug")
        if x.primitive.name in ("debug_callback", "debug_print")
        else jaxprs.edit_bodies(x, mute)
        for x in jaxpr.eqns
    ]
    return jaxpr.replace(eqns=equations)


class Sinks(NamedTuple):
    """Those of one jitted function."""

    #: The name and the position of each that is among its arguments and results.
    ports: list[tuple[str, int]]
    #: If there are others, the function with an alarm on each.
    with_alarms: Any
    #: Whether it takes a gradient, but was traced before the watch.
    has_unknown_loss: bool

    def has_bad_port(self, arrays: Sequence[Any]) -> bool:
        """Takes the arguments and the results."""
        flags = find_flags([arrays[position] for _, position in self.ports])
        return any(
            own & HAS_NAN or own & HAS_INFINITY and name == _LOSS
            for own, (name, _) in zip(flags, self.ports, strict=True)
        )


@weakref_lru_cache  # type: ignore[untyped-decorator]
def find_sinks(closed: Any) -> Sinks:
    jaxpr = closed.jaxpr
    positions = {id(x): i for i, x in enumerate([*jaxpr.invars, *jaxpr.outvars])}
    ports = [
        (name, positions[id(x.invars[0])])
        for x in jaxpr.eqns
        if (name := _name_sink(x)) and id(x.invars[0]) in positions
    ]
    changed = _add_to_sinks(jaxpr, _alarm_p, positions)
    equations = list(jaxprs.walk(jaxpr))
    is_marked = any(_name_sink(x) == _LOSS for x in equations)
    return Sinks(
        ports,
        None if changed is jaxpr else closed.replace(jaxpr=changed),
        not is_marked and any(map(jaxprs.is_traced_by_grad, equations)),
    )
