"""A GPU that a recorded program believes in, on a machine that has none.

Its tensors are the CPU's. A thread that is not recorded still finds no GPU.
"""

from contextlib import ExitStack

from ..._patching import SharedPatches

CUDA_VERSION = "12.8"


def _install(undo: ExitStack) -> None:
    from . import (
        autocast,
        checkpoints,
        distributed,
        generators,
        graphs,
        legacy,
        parallel,
        runtime,
        streams,
    )

    parts = runtime, generators, streams, graphs, autocast, legacy, checkpoints
    for part in *parts, parallel, distributed:
        part.install(undo)


patches = SharedPatches(_install)
