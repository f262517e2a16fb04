"""What `torch.cuda` and `torch.accelerator` say of devices and memory."""

import gc
import os
import sys
import traceback
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack, nullcontext
from types import SimpleNamespace
from typing import Any

import torch

from ..._tools import ToolError
from ..pytorch.devices import selected
from ..pytorch.hooks import wrap
from ..pytorch.recorder import Recorder
from ..pytorch.tensors import find_storage, is_on_simulated_device, unwatched

_MEMORY = 80 * 2**30
#: Those of an A100, which has bf16 and for which no library needs a special kernel.
_PROPERTIES = SimpleNamespace(
    name="Sonde's simulated GPU",
    major=8,
    minor=0,
    total_memory=_MEMORY,
    multi_processor_count=108,
    max_threads_per_multi_processor=2048,
    regs_per_multiprocessor=65536,
    shared_memory_per_block=48 * 2**10,
    L2_cache_size=40 * 2**20,
    warp_size=32,
    is_integrated=0,
    is_multi_gpu_board=0,
    uuid="00000000-0000-0000-0000-000000000000",
)
_settings = SimpleNamespace(sync_debug_mode=0, peak=0)


def simulate(undo: ExitStack, owner: Any, **functions: Callable[..., Any]) -> None:
    """Each function stands in for the one of its name, where `owner` has one."""
    for name, function in functions.items():
        if hasattr(owner, name):
            wrap(undo, owner, name, lambda _, __, *a, f=function, **k: f(*a, **k))


def give(answer: object) -> Callable[..., Any]:
    return lambda *_, **__: answer


def refuse(recorder: Recorder, what: str) -> ToolError:
    """The program may catch the error, but then takes a path that a GPU would not."""
    reason = f"the simulated GPU cannot stand in for {what}"
    recorder.thread.note_gap(reason)
    return ToolError(reason)


def _refuse_driver(recorder: Recorder, initialize: Any) -> None:
    name = "CUDA's driver"
    for frame, _ in traceback.walk_stack(sys._getframe(2)):
        module = frame.f_globals.get("__name__", "")
        if not module.startswith("torch."):
            break
        name = f"'{module}.{frame.f_code.co_qualname}'"
    raise refuse(recorder, name)


def count_devices() -> int:
    return int(os.environ.get("LOCAL_WORLD_SIZE", "1"))


def get_index(device: Any) -> int:
    index = (
        device if device is None or type(device) is int else torch.device(device).index
    )
    return selected.index if index is None else int(index)


def _exchange_device(device: Any) -> int:
    earlier, index = selected.index, get_index(device)
    if index >= 0:
        selected.index = index
    return earlier


def _set_device(device: Any) -> None:
    _exchange_device(device)


def _measure_memory(device: Any = None) -> int:
    with unwatched():
        tensors = (x for x in gc.get_objects() if issubclass(type(x), torch.Tensor))
        storages = {id(x): x for x in map(find_storage, tensors)}.values()
        size: int = sum(x.nbytes() for x in storages if is_on_simulated_device(x))
    _settings.peak = max(_settings.peak, size)
    return size


def _measure_peak(device: Any = None) -> int:
    return max(_measure_memory(), int(_settings.peak))


def _list_memory_statistics(device: Any = None) -> dict[str, int]:
    statistics: dict[str, int] = defaultdict(int)
    size = _measure_memory()
    for kind in "allocated", "reserved", "active":
        statistics[f"{kind}_bytes.all.current"] = size
        statistics[f"{kind}_bytes.all.peak"] = _settings.peak
    return statistics


def _set_sync_debug_mode(mode: int | str) -> None:
    words = {"default": 0, "warn": 1, "error": 2}
    _settings.sync_debug_mode = words[mode] if isinstance(mode, str) else mode


def install(undo: ExitStack) -> None:
    nothing = give(None)
    for module in torch.cuda, torch.accelerator:
        simulate(
            undo,
            module,
            is_available=give(True),
            device_count=count_devices,
            memory_allocated=_measure_memory,
            memory_reserved=_measure_memory,
            max_memory_allocated=_measure_peak,
            max_memory_reserved=_measure_peak,
            memory_stats=_list_memory_statistics,
            reset_peak_memory_stats=lambda *_, **__: setattr(_settings, "peak", 0),
            reset_accumulated_memory_stats=nothing,
            empty_host_cache=nothing,
        )
    simulate(
        undo,
        torch.accelerator,
        current_accelerator=lambda *_, **__: torch.device("cuda"),
        current_device_index=lambda: selected.index,
        current_device_idx=lambda: selected.index,
        set_device_index=_set_device,
        set_device_idx=_set_device,
        get_memory_info=lambda *_: (_MEMORY - _measure_memory(), _MEMORY),
    )
    simulate(
        undo,
        torch._C,
        _get_accelerator=lambda *_, **__: torch.device("cuda"),
        _accelerator_exchangeDevice=_exchange_device,
        _accelerator_maybeExchangeDevice=_exchange_device,
    )
    simulate(
        undo,
        torch.cuda,
        init=nothing,
        is_initialized=give(True),
        current_device=lambda: selected.index,
        set_device=_set_device,
        _exchange_device=_exchange_device,
        _maybe_exchange_device=_exchange_device,
        get_device_properties=give(_PROPERTIES),
        get_arch_list=give(["sm_80"]),
        is_bf16_supported=give(True),
        is_tf32_supported=give(True),
        can_device_access_peer=give(True),
        mem_get_info=lambda *_, **__: (_MEMORY - _measure_memory(), _MEMORY),
        memory_summary=lambda *_, **__: f"{_measure_memory()} bytes are allocated",
        reset_max_memory_allocated=lambda *_, **__: setattr(_settings, "peak", 0),
        set_per_process_memory_fraction=nothing,
        ipc_collect=nothing,
        set_sync_debug_mode=_set_sync_debug_mode,
        get_sync_debug_mode=lambda: _settings.sync_debug_mode,
    )
    simulate(
        undo,
        torch.cuda.nvtx,
        **dict.fromkeys(("range_push", "range_pop", "range_start"), give(0)),
        **dict.fromkeys(("range_end", "mark"), nothing),
    )
    simulate(undo, torch.cuda.profiler, start=nothing, stop=nothing)
    simulate(undo, torch.autograd.profiler, emit_nvtx=give(nullcontext()))
    simulate(
        undo,
        torch.backends.cudnn,
        is_available=give(True),
        version=give(91002),
        is_acceptable=give(False),
    )
    simulate(undo, torch.backends.cuda, is_built=give(True))
    wrap(undo, torch.cuda, "_lazy_init", _refuse_driver)
    # It remembers the accelerator that it has found.
    torch.get_device_module.cache_clear()
    undo.callback(torch.get_device_module.cache_clear)
