"""Finds the values that count though no call may return them.

Those sinks are the loss of a gradient, and the numbers that an index is picked by.
"""

import functools
from collections.abc import Container, Iterator, Sequence
from typing import Any, NamedTuple

import jax.numpy as jnp
from jax._src import core
from jax._src.debugging import debug_effect
from jax._src.interpreters import mlir
from jax._src.lib.mlir import ir
from jax._src.lib.mlir.dialects import hlo
from jax._src.util import weakref_lru_cache

from .._run import HAS_INFINITY, HAS_NAN
from . import alarms, choices, exports, jaxprs, losses
from .arrays import find_flags

_LOSS = "the loss"
_CHOICE = "the choice of an index"


def _list_sinks(equation: Any) -> list[tuple[str, Any]]:
    """Returns those of its operands that are sinks, each with what it is called."""
    if losses.is_mark(equation):
        return [(_LOSS, equation.invars[0])]
    scores = choices.list_scores(equation)
    if not scores or choices.is_of_library(equation):
        return []
    name = equation.primitive.name
    name = "searchsorted" if name.endswith("_to") else name
    return [(f"the choice of '{name}'", x) for x in scores]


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


def _lower_exported_alarm(context: Any, value: Any) -> None:
    own = context.replace(
        primitive=None,
        avals_in=[],
        avals_out=[],
        tokens_in=mlir.TokenSet(),
        tokens_out=None,
    )
    with exports.if_has_nan(value):
        mlir.lower_fun(alarms.ring)(own)


_alarm_p = _define("sonde_alarm", mlir.lower_fun(_raise_alarm))
_exit_p = _define("sonde_exit", _lower_exit)
#: For each of those, the call of an exported function that has it on its sinks.
_EXPORTED = {
    _alarm_p: exports.define_call("sonde_exported_alarms", _lower_exported_alarm),
    _exit_p: exports.define_call(
        "sonde_exported_exits", functools.partial(_lower_exit, name=_CHOICE)
    ),
}


def _send(equation: Any, operands: Any, primitive: Any, name: str) -> Any:
    return equation.replace(operands, [], primitive, {"name": name}, {debug_effect})


def _add_inside(equation: Any, primitive: Any) -> Any:
    changed = equation
    if jaxprs.is_exported(equation):
        changed, exported = exports.reveal_loss(equation), equation.params["exported"]
        is_alone = exported.nr_devices == 1
        if changed is equation and is_alone and exports.picks_index(exported):
            changed = equation.replace(primitive=_EXPORTED[primitive])
    if jaxprs.has_plain_bodies(changed) and not choices.is_of_library(changed):
        add = functools.partial(_add_to_sinks, primitive=primitive)
        changed = jaxprs.edit_bodies(changed, add)
    if changed is equation:
        return equation
    if changed.primitive.name == "composite":  # A table does not reach into one.
        (body,) = (x for key, x in changed.params.items() if key.endswith("jaxpr"))
        changed = jaxprs.to_call(changed, body)
    return changed.replace(effects={*equation.effects, debug_effect})


def _add_to_sinks(jaxpr: Any, primitive: Any, left_out: Container[int] = ()) -> Any:
    """Returns the same jaxpr if it has none. `left_out` has ids of variables."""
    equations = []
    for equation in jaxpr.eqns:
        for name, sink in _list_sinks(equation):
            if id(sink) not in left_out:
                equations.append(_send(equation, [sink], primitive, name))
        equations.append(_add_inside(equation, primitive))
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


def _list_exported_gaps(equation: Any) -> Iterator[str]:
    exported = equation.params["exported"]
    name = f"'{exported.fun_name}'"
    advice = "watch the function that it was exported from"
    if exports.has_loss(exported) and exports.reveal_loss(equation) is equation:
        yield f"{_LOSS} in the exported {name}; {advice}"
    if exported.nr_devices > 1 and exports.picks_index(exported):
        yield f"{_CHOICE} in {name}, which was exported for several devices; {advice}"


def _list_gaps(jaxpr: Any) -> Iterator[str]:
    if losses.lacks_marks(jaxpr):
        yield (
            f"{_LOSS} in '{jaxpr.debug_info.func_name}', which was traced before the "
            "watch; call `jax.clear_caches()` first, and trace it during the watch"
        )
    for equation in jaxprs.walk(jaxpr):
        if jaxprs.is_exported(equation):
            yield from _list_exported_gaps(equation)
        elif not jaxprs.has_plain_bodies(equation):
            bodies = core.jaxprs_in_params(equation.params)
            inner = (x for body in bodies for x in jaxprs.walk(body))
            for name, _ in (sink for x in inner for sink in _list_sinks(x)):
                yield f"{name} inside '{equation.primitive.name}'; compute it outside"


class Sinks(NamedTuple):
    """Those of one jitted function."""

    #: The name and the position of each that is among its arguments and results.
    ports: list[tuple[str, int]]
    #: If there are others, the function with an alarm on each.
    with_alarms: Any
    #: Those that no test reaches, each with what to do.
    gaps: set[str]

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
        (name, positions[id(sink)])
        for equation in jaxpr.eqns
        for name, sink in _list_sinks(equation)
        if id(sink) in positions
    ]
    changed = _add_to_sinks(jaxpr, _alarm_p, positions)
    with_alarms = None if changed is jaxpr else closed.replace(jaxpr=changed)
    return Sinks(ports, with_alarms, set(_list_gaps(jaxpr)))
