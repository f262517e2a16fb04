"""NCCL, which Gloo stands in for."""

import inspect
from contextlib import ExitStack
from typing import Any
from weakref import WeakSet

import torch
import torch.cuda.nccl
import torch.distributed as dist

from ..._patching import replaced
from ..pytorch.collectives import backends, find_backend
from ..pytorch.hooks import wrap
from ..pytorch.recorder import Recorder
from ..pytorch.tensors import find_storage, unwatched
from .runtime import give, simulate

_reducers_on_device: WeakSet[Any] = WeakSet()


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


def _compare_ranks(recorder: Recorder, compare: Any, group: Any, *args: Any) -> Any:
    if find_backend(group):
        recorder.note_call("DistributedDataParallel.__init__")
    return compare(group, *args)


def _make_reducer(
    recorder: Recorder, make: Any, reducer: Any, parameters: Any, *args: Any
) -> None:
    """To find the unused parameters, DDP sums a table beside them, and fetches it."""
    make(reducer, parameters, *args)
    with unwatched():
        side = recorder.tensors.get_value(parameters[0], recorder.default).side
        if (table := reducer._get_local_used_map()) is not None:
            recorder.tensors.mark(find_storage(table), side)
            recorder.tensors.forget(table)
    if side.is_on_device:
        _reducers_on_device.add(reducer)


def _rebuild_buckets(recorder: Recorder, rebuild: Any, reducer: Any) -> Any:
    """After its first step, DDP fetches the order of the gradients from rank 0."""
    has_rebuilt = rebuild(reducer)
    if has_rebuilt and reducer in _reducers_on_device:
        recorder.note_call("DistributedDataParallel.rebuild_buckets")
    return has_rebuilt


def install(undo: ExitStack) -> None:
    if not dist.is_available():
        return
    groups = dist.distributed_c10d
    for module in dist, groups, dist.device_mesh:
        wrap(undo, module, "init_process_group", _make_group)
        wrap(undo, module, "new_group", _make_group)
    for module in dist, groups:
        wrap(undo, module, "barrier", _barrier)
    wrap(undo, dist, "get_backend", _get_backend)
    wrap(undo, dist, "_verify_params_across_processes", _compare_ranks)
    wrap(undo, dist.Reducer, "__init__", _make_reducer)
    wrap(undo, dist.Reducer, "_rebuild_buckets", _rebuild_buckets)
    wrap(undo, groups, "_get_object_coll_device", _get_object_device)
    simulate(undo, torch.cuda.nccl, version=give((2, 27, 5)))
    simulate(undo, dist, is_nccl_available=give(True))
