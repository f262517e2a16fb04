"""Notices the child processes that run JAX, which a watch cannot follow.

Most children, such as the workers of a loader, run none. So each gets a plugin on its
path, which JAX loads when it starts a backend.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from . import beacon


@contextmanager
def _on_every_path(folder: str) -> Iterator[None]:
    """`multiprocessing` passes `sys.path` on, and `subprocess` the environment."""
    earlier = os.environ.get("PYTHONPATH")
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [earlier, folder]))
    sys.path.append(folder)
    try:
        yield
    finally:
        with suppress(ValueError):
            sys.path.remove(folder)
        sys.path_importer_cache.pop(folder, None)
        # The program may have changed it, and so may a watch on another thread.
        now = os.environ.pop("PYTHONPATH", "").split(os.pathsep)
        if rest := [entry for entry in now if entry != folder]:
            os.environ["PYTHONPATH"] = os.pathsep.join(rest)


class Children:
    def __init__(self) -> None:
        self._parent = os.getpid()
        self._plugin = Path()
        self.have_run_jax = False

    @contextmanager
    def noticing(self) -> Iterator[None]:
        # A `TemporaryDirectory` would go when a script's `atexit` handlers run.
        folder = tempfile.mkdtemp(prefix="sonde_")
        plugins = Path(folder, "jax_plugins")
        plugins.mkdir()
        self._plugin = plugins / f"{Path(folder).name}.py"
        self._plugin.symlink_to(beacon.__file__)
        try:
            with _on_every_path(folder):
                yield
        finally:
            if os.getpid() == self._parent:
                others = {int(x.stem) for x in plugins.glob("*.pid")} - {self._parent}
                self.have_run_jax = bool(others)
                shutil.rmtree(folder)

    def is_this_one(self) -> bool:
        """A fork may have its parent's backend and load no plugin, so it tells now."""
        if os.getpid() == self._parent:
            return False
        with suppress(FileNotFoundError):
            self._plugin.with_name(f"{os.getpid()}.pid").touch()
        return True
