"""Counts the NaN programs in which each tool names the right line, or rightly none."""

import traceback
import warnings
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import nan_programs
import sonde
import thunder
import torch
from jax.experimental import checkify
from nan_programs import INPUT, Program
from nan_tools import (
    NO_LINE,
    count_right,
    detect_anomaly,
    find_line_in,
    run_torch,
    watch_torch,
)
from thunder.dev_utils.debug_transform import debug_execution_trace


def differentiate(program: Program) -> Any:
    return jax.jit(jax.value_and_grad(lambda x: program(jnp, x)))


def debug_thunder(program: Program) -> int | None:
    """Thunder's users check each result in a callback, and stop at the first NaN."""
    lines: list[int] = []

    def check(symbol: Any, output: Any, *args: Any, **kwargs: Any) -> str:
        if isinstance(output, torch.Tensor) and output.isnan().any():
            is_own = symbol.source_filename == nan_programs.__file__
            lines.append(symbol.source_positions if is_own else NO_LINE)
        return ""

    jitted = thunder.jit(lambda x: program(torch, x))
    debugged = debug_execution_trace(jitted, post_callback=check)
    run_torch(lambda _, x: debugged(x))
    return getattr(lines[0], "lineno", lines[0]) if lines else None


def watch_jax(program: Program) -> int | None:
    watched = sonde.watch(differentiate(program))
    watched(jnp.array(INPUT))
    return watched.first_nan.line if watched.first_nan else None


def check_floats(program: Program) -> int | None:
    checked = checkify.checkify(differentiate(program), checkify.nan_checks)
    error, _ = checked(jnp.array(INPUT))
    if not (failure := error.get_exception()):
        return None
    frames = traceback.format_tb(failure.traceback_info.as_python_traceback())
    return find_line_in("".join(frames))


def debug_nans(program: Program) -> int | None:
    try:
        with jax.debug_nans(True):
            differentiate(program)(jnp.array(INPUT))
    except FloatingPointError as error:
        return find_line_in("".join(traceback.format_exception(error)))
    return None


def main() -> None:
    warnings.simplefilter("ignore")
    tools: dict[str, Callable[[Program], int | None]] = {
        "sonde.watch, PyTorch": watch_torch,
        "detect_anomaly": detect_anomaly,
        "Thunder's debug transform": debug_thunder,
        "sonde.watch, JAX": watch_jax,
        "checkify": check_floats,
        "jax_debug_nans": debug_nans,
    }
    count_right(tools)


if __name__ == "__main__":
    main()
