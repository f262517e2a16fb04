"""Hears the calls that Python's code makes, on any thread.

Python 3.11 has no such events, and there it hears none.
"""

import functools
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import CodeType, MethodType
from typing import Any

from ._callers import is_insider
from ._patching import SharedPatches

_monitoring: Any = getattr(sys, "monitoring", None)
#: The others are meant for debuggers, profilers and the like, so they come last.
_TOOLS = 4, 3, 5, 2, 1, 0
_listeners: list[Callable[[Any, Any], None]] = []


def _unwrap(item: Any) -> Any:
    while type(item) in (functools.partial, MethodType):
        item = item.__func__ if type(item) is MethodType else item.func
    return item


def see_call(code: CodeType, offset: int, callee: Any, first: Any) -> Any:
    # Most calls are PyTorch's and Sonde's. They cost nothing from now on.
    if is_insider(sys._getframe(1)):
        return _monitoring.DISABLE
    for listener in _listeners.copy():
        listener(_unwrap(callee), _unwrap(first))
    return None


def _install(undo: ExitStack) -> None:
    if _monitoring is None:
        return
    tool = next(x for x in _TOOLS if _monitoring.get_tool(x) is None)
    _monitoring.use_tool_id(tool, "sonde")
    undo.callback(_monitoring.free_tool_id, tool)
    _monitoring.register_callback(tool, _monitoring.events.CALL, see_call)
    undo.callback(_monitoring.register_callback, tool, _monitoring.events.CALL, None)
    _monitoring.set_events(tool, _monitoring.events.CALL)
    undo.callback(_monitoring.set_events, tool, 0)


_patches = SharedPatches(_install)


@contextmanager
def heard_by(listener: Callable[[Any, Any], None]) -> Iterator[None]:
    """It gets each callee with its first argument, on the thread of the call."""
    _listeners.append(listener)
    try:
        with _patches:
            yield
    finally:
        _listeners.remove(listener)
