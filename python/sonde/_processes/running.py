"""Tells whether the work that was handed to other processes has ended."""

import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from . import starts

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


def has_work(pool: Any) -> bool:
    if hasattr(pool, "_pending_work_items"):
        return not all(x.future.done() for x in [*pool._pending_work_items.values()])
    jobs = [] if pool._state == "TERMINATE" else [*pool._cache.values()]
    return not all(hasattr(job, "ready") and job.ready() for job in jobs)


def has_job(wire: Path) -> bool:
    everyone = Path("/proc").glob("[0-9]*")
    return any(_holds_wire(x, wire) and _may_compute(x) for x in everyone)


def has_child(pids: Iterable[str]) -> bool:
    return any(_may_compute(Path("/proc", x)) for x in pids)
