"""Notices the NaNs that `jax.debug.print` and `jax.debug.callback` get."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax._src.debugging import debug_callback_p

from .._patching import SharedPatches, replaced
from .listeners import Run

#: A callback runs on one of XLA's threads, which does not know whose call it is.
_num_nans = 0


def _install(undo: ExitStack) -> None:
    call_back = debug_callback_p.impl

    def watched(*args: Any, **params: Any) -> Any:
        global _num_nans
        floats = (x for x in args if jnp.issubdtype(jnp.result_type(x), jnp.inexact))
        _num_nans += any(np.isnan(x).any() for x in floats)
        return call_back(*args, **params)

    undo.enter_context(replaced(debug_callback_p, "impl", watched))


patches = SharedPatches(_install)


def run_and_look(run: Run) -> tuple[Sequence[Any], bool]:
    """Returns the results, and whether a callback has got a NaN."""
    earlier = _num_nans
    results = run()
    jax.effects_barrier()
    return results, _num_nans > earlier


def _ignore(*_: Any) -> tuple[()]:
    return ()


def mute(equation: Any) -> Any:
    """The operands of a callback still leave the program, and so can be blamed."""
    if equation.primitive.name not in ("debug_callback", "debug_print"):
        return equation
    (effect,) = equation.effects
    partitioned = equation.params["partitioned"]
    params = dict(callback=_ignore, effect=effect, partitioned=partitioned)
    return equation.replace(primitive=debug_callback_p, params=params)
