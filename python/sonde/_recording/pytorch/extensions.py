"""The functions of C++ extensions. They may wait through CUDA itself, unseen."""

import functools
import sys
from contextlib import ExitStack
from importlib.machinery import ExtensionFileLoader
from types import ModuleType
from typing import Any

from ..._call_events import heard_by
from ..._patching import replaced
from .custom import note_body, note_unseen
from .recorder import find_recorder

#: By the `id` of each function that is guarded, its guard and its name.
_guards: dict[int, tuple[Any, str]] = {}


def _takes_tensors(function: object) -> bool:
    """pybind11 writes the signature of each function into its `__doc__`."""
    kinds = "builtin_function_or_method", "instancemethod"
    return type(function).__name__ in kinds and "torch.Tensor" in str(function.__doc__)


def _guard(undo: ExitStack, owner: Any, name: str, title: str) -> None:
    function = getattr(owner, name)

    @functools.wraps(function)
    def guarded(*args: Any, **kwargs: Any) -> Any:
        if recorder := find_recorder():
            note_unseen(recorder, title, args, kwargs)
        return function(*args, **kwargs)

    undo.enter_context(replaced(owner, name, guarded))
    _guards[id(function)] = guarded, title
    undo.callback(_guards.pop, id(function), None)


def _guard_members(undo: ExitStack, owner: Any, title: str) -> None:
    for name, member in list(vars(owner).items()):
        if _takes_tensors(member):
            _guard(undo, owner, name, f"{title}.{name}")
        elif isinstance(owner, ModuleType) and _is_part(member, owner):
            _guard_members(undo, member, f"{title}.{name}")


def _is_part(member: object, module: ModuleType) -> bool:
    if type(member) is ModuleType:
        return member.__name__.startswith(f"{module.__name__}.")
    return type(member).__name__ == "pybind11_type"


def _guard_module(undo: ExitStack, module: ModuleType) -> None:
    if module.__name__.partition(".")[0] not in ("torch", "functorch"):
        _guard_members(undo, module, module.__name__)


def _guard_imported_names(undo: ExitStack) -> None:
    """`from extension import function` may have run before the check."""
    for module in list(sys.modules.values()):
        members = list(vars(module).items()) if type(module) is ModuleType else ()
        for name, member in members:
            if id(member) in _guards:
                undo.enter_context(replaced(module, name, _guards[id(member)][0]))


def _hear_call(callee: Any, first: Any) -> None:
    """A function has been held since before its guard, and is called or handed on."""
    for item in callee, first:
        if id(item) in _guards and (recorder := find_recorder()):
            note_body(recorder, _guards[id(item)][1])


def install(undo: ExitStack) -> None:
    guards, run = undo.enter_context(ExitStack()), ExtensionFileLoader.exec_module

    def run_and_guard(loader: ExtensionFileLoader, module: ModuleType) -> None:
        run(loader, module)
        _guard_module(guards, module)

    undo.enter_context(replaced(ExtensionFileLoader, "exec_module", run_and_guard))
    for module in list(sys.modules.values()):
        loader = vars(module).get("__loader__") if type(module) is ModuleType else None
        if isinstance(loader, ExtensionFileLoader):
            _guard_module(guards, module)
    if _guards:
        _guard_imported_names(guards)
        undo.enter_context(heard_by(_hear_call))
