"""Notices the work of other processes, as no check or watch goes along to those."""

import functools
import os
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from ._patching import replaced, when_imported
from ._threads import find_target_module
from ._tools import ToolError

#: What their workers make comes back as an input.
_LOADERS = "torch.utils.data.", "torchdata."
#: Their workers may only read files or tokenize.
_POOLS = "multiprocessing.", "multiprocess.", "concurrent.futures.", "joblib.", "loky."


class Tripwire:
    """A file that a pool's worker removes when it computes with tensors.

    A path reaches a worker however that is started, and one that outlives the wire
    leaves nothing behind.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._path: str | None = None

    def lay(self) -> str:
        with self._lock:
            if self._path is None:
                descriptor, self._path = tempfile.mkstemp(prefix="sonde-")
                os.close(descriptor)
            return self._path

    def take_up(self) -> bool:
        """Returns true if a worker has tripped it."""
        with self._lock:
            path, self._path = self._path, None
        try:
            if path:
                os.remove(path)
        except FileNotFoundError:
            return True
        return False


def _run_worker(wires: Sequence[str], work: Any, /, *args: Any, **kwargs: Any) -> Any:
    @functools.cache
    def trip() -> None:
        for wire in wires:
            Path(wire).unlink(missing_ok=True)

    def listen_to_pytorch() -> None:
        try:
            from ._torch.lookout import Lookout
        except ToolError:
            trip()
        else:
            undo.enter_context(Lookout(trip))

    def listen_to_jax() -> None:
        """It times each program that it traces or compiles."""
        monitoring = sys.modules["jax"].monitoring
        monitoring.register_event_duration_secs_listener(lambda *_, **__: trip())

    with (
        ExitStack() as undo,
        when_imported("torch", listen_to_pytorch),
        when_imported("jax", listen_to_jax),
    ):
        return work(*args, **kwargs)


def notice_processes(
    undo: ExitStack,
    notice: Callable[[], None],
    find_wires: Callable[[], Sequence[Tripwire]],
) -> None:
    """A pool's worker gets the wires, and any other process is noticed at once.

    Both are called on the thread that starts the process.
    """

    def patch(kind: Any) -> None:
        start = kind.start

        @functools.wraps(start)
        def start_noticed(process: Any) -> None:
            module = find_target_module(process)
            if module.startswith(_POOLS):
                if wires := [wire.lay() for wire in find_wires()]:
                    work = process._target
                    process._target = functools.partial(_run_worker, wires, work)
                    # The start of a check inside a watch looks at it too.
                    process._target.__module__ = module
            elif not module.startswith(_LOADERS):
                notice()
            start(process)

        later.enter_context(replaced(kind, "start", start_noticed))

    # `undo` has handed its entries on by the time of a later import.
    later = undo.enter_context(ExitStack())
    patch(BaseProcess)
    # Hugging Face's datasets use this copy of the standard package.
    copy = "multiprocess.process"
    undo.enter_context(
        when_imported(copy, lambda: patch(sys.modules[copy].BaseProcess))
    )
