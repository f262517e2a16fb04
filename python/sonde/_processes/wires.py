"""The side of the process that watches or checks."""

import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from weakref import WeakSet

from . import children, running, starts


def _take_up(wire: Path) -> set[str]:
    # A child that ends after this look has written its line before the next.
    pools = starts.pools.pop(str(wire))
    is_busy = running.has_job(wire) or any(map(running.has_work, pools))
    try:
        lines = set(wire.read_text().splitlines())
        wire.unlink()
    except FileNotFoundError:
        return {"whose report was deleted from the temporary folder"}
    pids = set(filter(str.isdecimal, lines))
    if lines == pids and (is_busy or running.has_child(pids)):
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
