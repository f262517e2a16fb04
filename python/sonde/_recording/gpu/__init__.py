"""A GPU that a recorded program believes in, on a machine that has none.

Its tensors are the CPU's. A thread that is not recorded still finds no GPU.
"""

from contextlib import ExitStack

from ..._patching import SharedPatches


def _install(undo: ExitStack) -> None:
    from . import autocast, distributed, graphs, legacy, runtime, streams

    for part in runtime, streams, graphs, autocast, legacy, distributed:
        part.install(undo)


patches = SharedPatches(_install)
