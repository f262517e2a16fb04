"""NCCL, which Gloo stands in for, and the processes of a distributed run."""

import inspect
from contextlib import ExitStack
from types import SimpleNamespace
from typing import Any

import torch

from ..pytorch.hooks import wrap
from ..pytorch.recorder import Recorder
from .runtime import give, refuse, simulate

_world = SimpleNamespace(is_nccl=False)


def _make_group(recorder: Recorder, make: Any, *args: Any, **kwargs: Any) -> Any:
    call = inspect.signature(make).bind(*args, **kwargs)
    backend, is_world = call.arguments.get("backend"), "init" in make.__name__
    is_nccl = "nccl" in str(backend).lower() or (is_world and backend is None)
    if is_world:
        _world.is_nccl = is_nccl
    if is_nccl:
        call.arguments["backend"] = "gloo"
        call.arguments.pop("pg_options", None)
    call.arguments.pop("device_id", None)
    return make(*call.args, **call.kwargs)


def _get_backend(recorder: Recorder, get: Any, *args: Any, **kwargs: Any) -> Any:
    backend = get(*args, **kwargs)
    return "nccl" if _world.is_nccl else backend


def _get_object_device(recorder: Recorder, get: Any, *args: Any) -> Any:
    """NCCL sends Python's objects through the device."""
    return "cuda" if _world.is_nccl else get(*args)


def _barrier(recorder: Recorder, wait: Any, *args: Any, **kwargs: Any) -> Any:
    """Gloo's waits only for the other hosts."""
    kwargs.pop("device_ids", None)
    if _world.is_nccl:
        recorder.note_call("torch.distributed.barrier")
    with recorder.kernels.hidden():
        return wait(*args[:2], **kwargs)


def _compare_ranks(recorder: Recorder, compare: Any, *args: Any, **kwargs: Any) -> Any:
    if _world.is_nccl:
        recorder.note_call("DistributedDataParallel.__init__")
    return compare(*args, **kwargs)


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


def install(undo: ExitStack) -> None:
    wrap(undo, torch.multiprocessing, "spawn", _spawn)
    wrap(undo, torch.multiprocessing, "start_processes", _spawn)
    if not torch.distributed.is_available():
        return
    groups = torch.distributed.distributed_c10d
    for module in torch.distributed, groups:
        wrap(undo, module, "init_process_group", _make_group)
        wrap(undo, module, "new_group", _make_group)
        wrap(undo, module, "barrier", _barrier)
    wrap(undo, torch.distributed, "get_backend", _get_backend)
    wrap(undo, torch.distributed, "_verify_params_across_processes", _compare_ranks)
    wrap(undo, groups, "_get_object_coll_device", _get_object_device)
    simulate(undo, torch.distributed, is_nccl_available=give(True))
