"""Changes to other packages, which last as long as a `with` block."""

import importlib.util
import sys
import threading
from collections.abc import Callable, Container, Iterator
from contextlib import ExitStack, contextmanager
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


@contextmanager
def replaced(owner: Any, name: str, value: object) -> Iterator[None]:
    is_own = name in vars(owner)
    original = vars(owner).get(name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        if is_own:
            setattr(owner, name, original)
        else:
            delattr(owner, name)


@contextmanager
def replaced_in_c_type(kind: type, name: str, value: object) -> Iterator[None]:
    """Python refuses to set an attribute of such a type."""
    import ctypes
    import gc

    (members,) = gc.get_referents(vars(kind))

    def put(item: object) -> None:
        members[name] = item
        ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))

    original = members[name]
    put(value)
    try:
        yield
    finally:
        put(original)


@contextmanager
def rebound(
    name: str, original: object, stand_in: object, spared: Container[str]
) -> Iterator[None]:
    """Changes a name in the modules that have imported it, except in some packages."""

    def change(old: object, new: object) -> None:
        for title, module in list(sys.modules.items()):
            is_imported = type(module) is ModuleType and vars(module).get(name) is old
            if is_imported and title.partition(".")[0] not in spared:
                setattr(module, name, new)

    change(original, stand_in)
    try:
        yield
    finally:
        change(stand_in, original)


class SharedPatches:
    """They are in place while any thread is in a block."""

    def __init__(self, install: Callable[[ExitStack], None]) -> None:
        self._install = install
        self._lock = threading.RLock()
        self._undo = ExitStack()
        self._users = 0

    def __enter__(self) -> None:
        with self._lock:
            if self._users == 0:
                with ExitStack() as undo:
                    self._install(undo)
                    self._undo = undo.pop_all()
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if self._users == 0:
                self._undo.close()


class _ImportHook:
    """Stands in for a module's loader, until that has run."""

    def __init__(self, name: str, callback: Callable[[], object]) -> None:
        self._name = name
        self._callback = callback
        self._loader: Any = None
        self._is_searching = False

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name != self._name or self._is_searching:
            return None
        self._is_searching = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._is_searching = False
        if spec:
            self._loader, spec.loader = spec.loader, self  # type: ignore[assignment]
        return spec

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        if self in sys.meta_path:
            self._callback()


@contextmanager
def when_imported(name: str, callback: Callable[[], object]) -> Iterator[None]:
    """Calls `callback` now, or else if the module is imported during the block."""
    if name in sys.modules:
        callback()
        yield
        return
    hook = _ImportHook(name, callback)
    sys.meta_path.insert(0, hook)
    try:
        yield
    finally:
        # A child process may still be in the block when Python drops the list.
        if hook in (sys.meta_path or ()):
            sys.meta_path.remove(hook)
