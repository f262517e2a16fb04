"""Tells whether a process that is not watched runs a program of JAX.

For a check, an array counts too, as the host may read it.
"""

import itertools
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from jax._src import config, dispatch
from jax._src.interpreters.pxla import ExecuteReplicated

from .._patching import replaced
from .._processes.children import CHECK

# After a change of this, each function's next call comes through Python.
_KEY = config.config_ext.Config("sonde_lookout", 0, include_in_jit_key=True)
_keys = itertools.count(1)


def post(undo: ExitStack, see_work: Callable[..., bool]) -> None:
    execute, upload = ExecuteReplicated.__call__, dispatch._batched_device_put_impl

    def upload_seen(*args: Any, **kwargs: Any) -> Any:
        see_work((CHECK,))
        return upload(*args, **kwargs)

    def execute_seen(*args: Any) -> Any:
        see_work()
        return execute(*args)

    undo.enter_context(replaced(ExecuteReplicated, "__call__", execute_seen))
    undo.enter_context(replaced(dispatch, "_batched_device_put_impl", upload_seen))
    _KEY.set_global(next(_keys))
