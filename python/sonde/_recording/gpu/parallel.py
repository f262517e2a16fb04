"""The ways of using several GPUs from one script: `spawn` and `DataParallel`."""

import inspect
from contextlib import ExitStack
from typing import Any

import torch
from torch.nn.parallel import comm

from ..pytorch.hooks import wrap
from ..pytorch.recorder import Recorder
from .runtime import refuse, simulate


def _spawn(recorder: Recorder, spawn: Any, *args: Any, **kwargs: Any) -> Any:
    if not recorder.thread.recording.is_script:
        return spawn(*args, **kwargs)
    call = inspect.signature(spawn).bind(*args, **kwargs)
    call.apply_defaults()
    if call.arguments["nprocs"] != 1 or not call.arguments["join"]:
        advice = "start the ranks with `torchrun -m sonde check --script`"
        raise refuse(recorder, f"'torch.multiprocessing.{spawn.__name__}'; {advice}")
    call.arguments["fn"](0, *call.arguments["args"])
    return None


def _scatter(
    tensor: Any, devices: Any, chunk_sizes: Any = None, dim: int = 0, *_: object
) -> tuple[Any, ...]:
    if chunk_sizes:
        chunks = tensor.split(list(chunk_sizes), dim)
    else:
        chunks = tensor.chunk(len(devices), dim)
    pairs = zip(chunks, devices, strict=False)
    return tuple(chunk.to(device, non_blocking=True) for chunk, device in pairs)


def _gather(tensors: Any, dim: int = 0, destination: Any = "cuda") -> Any:
    device = "cpu" if destination == -1 else destination
    return torch.cat([tensor.to(device) for tensor in tensors], dim)


def install(undo: ExitStack) -> None:
    wrap(undo, torch.multiprocessing, "spawn", _spawn)
    wrap(undo, torch.multiprocessing, "start_processes", _spawn)
    simulate(undo, comm, scatter=_scatter, gather=_gather)
