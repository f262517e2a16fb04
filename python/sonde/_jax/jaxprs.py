"""Says whose a traced function is, and prepares it for a second run."""

import functools
import os
import sysconfig
from typing import Any

import jax
from jax._src import core, dispatch, source_info_util
from jax._src.util import weakref_lru_cache

from .debug_calls import mute

_JAX = os.path.dirname(jax.__file__) + os.sep


@functools.cache
def _is_users(file: str) -> bool:
    is_installed = "site-packages" in file or "dist-packages" in file
    is_python = file.startswith((sysconfig.get_path("stdlib"), "<frozen "))
    return source_info_util.is_user_filename(file) and not (is_installed or is_python)


def _has_users_line(traceback: Any) -> bool:
    """The frames outside the traced function are those of its first call ever."""
    for code in traceback.raw_frames()[0] if traceback else ():
        if code.co_name.startswith("trace_to_jaxpr"):
            break
        if _is_users(code.co_filename):
            return True
    return False


def _holds_users_line(jaxpr: Any) -> bool:
    own = any(
        _is_exported(x) or _has_users_line(x.source_info.traceback) for x in jaxpr.eqns
    )
    return own or any(map(_holds_users_line, core.subjaxprs(jaxpr)))


def _is_exported(equation: Any) -> bool:
    return bool(equation.primitive.name == "call_exported")


@weakref_lru_cache  # type: ignore[untyped-decorator]
def _is_written_by_user(closed: Any) -> bool:
    jaxpr = closed.jaxpr
    # One op outside `jit` is no function, though it may have a body, as `scan` has.
    if jaxpr.debug_info.func_filename == dispatch.__file__:
        return any(map(_is_exported, jaxpr.eqns))
    return _holds_users_line(jaxpr)


def is_users_function(closed: Any, caller: Any) -> bool:
    """Returns false for what JAX jits, such as `jnp.where`, and a library's helpers."""
    if _is_written_by_user(closed):
        return True
    file = closed.jaxpr.debug_info.func_filename
    if [x.primitive.name for x in closed.jaxpr.eqns] == ["shard_map"]:
        # With a file it may be a `pmap`. With none it is one op, run on each shard.
        is_jaxs = not file
    else:
        is_jaxs = bool(file and file.startswith(_JAX))
    frame = source_info_util.user_frame(caller)
    return bool(not is_jaxs and frame and _is_users(frame.file_name))


def list_lasting_effects(closed: Any) -> list[Any]:
    """Returns those that a second run cannot leave out."""
    return [x for x in closed.effects if "Debug" not in type(x).__name__]


def prepare(item: Any, caller: Any, is_second: bool, unrolls: bool) -> Any:
    """Takes a jaxpr, or any parameter of an op that may hold some.

    An op of a library's function gets the traceback `caller`, of its own call.
    """
    options = is_second, unrolls
    if type(item) in (tuple, list):
        return type(item)(prepare(part, caller, *options) for part in item)
    if not isinstance(item, core.Jaxpr):
        # Before JAX 0.12, a class of its own holds a jaxpr with its constants.
        if type(item).__name__ == "ClosedJaxpr":
            return item.replace(jaxpr=prepare(item.jaxpr, caller, *options))
        return item
    equations = []
    for equation in item.eqns:
        if is_second:
            equation = mute(equation)
        source = equation.source_info
        if not _has_users_line(source.traceback):
            source = source.replace(traceback=caller)
        params = {
            name: prepare(value, source.traceback, *options)
            for name, value in equation.params.items()
        }
        # A table counts the iterations of a loop, but keeps no values from inside it.
        if equation.primitive.name == "scan":
            params["unroll"] = max(params["length"], 1) if unrolls else 1
        equations.append(equation.replace(params=params, source_info=source))
    return item.replace(eqns=equations)
