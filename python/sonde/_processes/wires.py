"""The side of the process that watches or checks."""

import os
import re
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from weakref import WeakSet

from . import children, starts

_SHELLS = "sh", "bash", "dash", "zsh", "ksh", "busybox"


def _may_compute(process: Path) -> bool:
    """Takes a folder of `/proc`. A shell may yet start anything."""
    with suppress(OSError):
        program = (process / "exe").readlink()
        words = os.fsdecode((process / "cmdline").read_bytes())
        is_python = re.search(rf"{starts.PYTHON}[\s\0]", f"{program} {words}")
        return bool(is_python) or program.name in _SHELLS
    return False


def _holds_wire(process: Path, wire: Path) -> bool:
    """It finds a job in the background, whose parent has gone."""
    with suppress(OSError):
        (process / "exe").readlink()
        # Both are empty for a moment, while it loads a program.
        for _ in range(100):
            words = (process / "cmdline").read_bytes()
            if words:
                return bytes(wire) in words + (process / "environ").read_bytes()
            time.sleep(0.001)
    return False


def _has_work(pool: Any) -> bool:
    if hasattr(pool, "_pending_work_items"):
        return not all(x.future.done() for x in [*pool._pending_work_items.values()])
    jobs = [] if pool._state == "TERMINATE" else [*pool._cache.values()]
    return not all(hasattr(job, "ready") and job.ready() for job in jobs)


def _take_up(wire: Path) -> set[str]:
    # A child that ends after this look has written its line before the next.
    everyone = Path("/proc").glob("[0-9]*")
    is_busy = any(_holds_wire(x, wire) and _may_compute(x) for x in everyone)
    is_busy |= any(map(_has_work, starts.pools.pop(str(wire))))
    try:
        lines = set(wire.read_text().splitlines())
        wire.unlink()
    except FileNotFoundError:
        return {"whose report was deleted from the temporary folder"}
    pids = set(filter(str.isdecimal, lines))
    is_busy = is_busy or any(_may_compute(Path("/proc", x)) for x in pids)
    if lines == pids and is_busy:
        return {"that is still running, and was not waited for"}
    return lines - pids


@contextmanager
def noticing_children(
    kind: str, note: Callable[[str], None], covers_caller: Callable[[], bool]
) -> Iterator[None]:
    """At the end, `note` gets a description of each kind of child that may compute.

    `kind` is `children.WATCH` or `children.CHECK`.
    """
    owner, lock, wire = os.getpid(), threading.Lock(), ""

    def lay() -> str:
        nonlocal wire
        with lock:
            if lay not in starts.layers or not covers_caller():
                return ""
            if not wire:
                descriptor, wire = tempfile.mkstemp(kind, "sonde-")
                os.close(descriptor)
                starts.pools[wire] = WeakSet()
            return wire

    # If this process is a child itself, it now answers for its own work.
    inherited = children.wires
    children.look_out([x for x in inherited if not x.endswith(kind)])
    starts.layers.append(lay)
    try:
        with starts.patches:
            yield
    finally:
        if os.getpid() == owner:
            with lock:
                starts.layers.remove(lay)
            if inherited:
                children.look_out(inherited)
            for description in sorted(_take_up(Path(wire))) if wire else ():
                note(f"a child process {description}")
