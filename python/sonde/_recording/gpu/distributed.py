"""NCCL, which Gloo stands in for."""

import inspect
from contextlib import ExitStack
from typing import Any

import torch
import torch.distributed as dist

from ..._patching import replaced
from ..pytorch.arguments import list_tensors
from ..pytorch.collectives import backends, find_backend
from ..pytorch.hooks import wrap
from ..pytorch.recorder import Recorder
from .runtime import give, simulate

_COLLECTIVES = (
    *("all_reduce", "broadcast", "reduce", "gather", "scatter", "all_to_all_single"),
    *("all_gather", "all_gather_into_tensor", "reduce_scatter_tensor"),
)


def _make_group(recorder: Recorder, make: Any, *args: Any, **kwargs: Any) -> Any:
    call = inspect.signature(make).bind(*args, **kwargs)
    is_world = make.__name__ == "init_process_group"
    default = "nccl" if is_world else find_backend(None)
    backend = str(call.arguments.get("backend") or default).lower()
    if "nccl" in backend:
        call.arguments["backend"] = "gloo"
        call.arguments.pop("pg_options", None)
    call.arguments.pop("device_id", None)
    result = make(*call.args, **call.kwargs)
    group = dist.group.WORLD if is_world else result
    if "nccl" in backend and isinstance(group, dist.ProcessGroup):
        backends[group] = backend
    return result


def _get_backend(recorder: Recorder, get: Any, group: Any = None) -> Any:
    return find_backend(group) or get(group)


def _get_object_device(recorder: Recorder, get: Any, group: Any = None) -> Any:
    """A group that has only NCCL sends Python's objects through the device."""
    backend = find_backend(group)
    return "cuda" if backend and "gloo" not in backend else get(group)


def _barrier(
    recorder: Recorder,
    wait: Any,
    group: Any = None,
    async_op: bool = False,
    device_ids: Any = None,
) -> Any:
    """Gloo's waits only for the other hosts."""
    if find_backend(group):
        recorder.note_call("torch.distributed.barrier")
    on_host = replaced(torch._C, "_get_accelerator", give(torch.device("cpu")))
    with recorder.kernels.hidden(), on_host:
        return wait(group, async_op)


def _communicate(recorder: Recorder, send: Any, *args: Any, **kwargs: Any) -> Any:
    """Gloo takes the tensors of a GPU through the host."""
    given = inspect.signature(send).bind(*args, **kwargs).arguments
    if not find_backend(given.get("group")):
        recorder.note_call(f"gloo.{send.__name__}", list_tensors([*given.values()]))
    return send(*args, **kwargs)


def _compare_ranks(recorder: Recorder, compare: Any, group: Any, *args: Any) -> Any:
    if find_backend(group):
        recorder.note_call("DistributedDataParallel.__init__")
    return compare(group, *args)


def install(undo: ExitStack) -> None:
    if not dist.is_available():
        return
    groups = dist.distributed_c10d
    for module in dist, groups, dist.device_mesh:
        wrap(undo, module, "init_process_group", _make_group)
        wrap(undo, module, "new_group", _make_group)
    for module in dist, groups:
        wrap(undo, module, "barrier", _barrier)
    for name in _COLLECTIVES:
        wrap(undo, dist, name, _communicate)
    wrap(undo, dist, "get_backend", _get_backend)
    wrap(undo, dist, "_verify_params_across_processes", _compare_ranks)
    wrap(undo, groups, "_get_object_coll_device", _get_object_device)
    simulate(undo, dist, is_nccl_available=give(True))
