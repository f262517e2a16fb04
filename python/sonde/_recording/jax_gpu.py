"""Gives the CPU to a program that asks JAX for a GPU, on a machine with none."""

from contextlib import ExitStack
from typing import Any

import jax
from jax._src import config, hardware_utils, xla_bridge

from .._patching import replaced

_GPUS = frozenset({"gpu", "cuda"})


def simulate_gpu(undo: ExitStack) -> None:
    if hardware_utils.has_visible_nvidia_gpu():
        return
    start, find = xla_bridge.backends, xla_bridge._get_backend_uncached

    def start_backends() -> Any:
        chosen = config.jax_platforms.value
        asks_for_gpu = _GPUS.intersection((chosen or "").split(","))
        with config.jax_platforms("cpu" if asks_for_gpu else chosen):
            return start()

    def find_backend(platform: Any = None) -> Any:
        asks_for_gpu = (platform or xla_bridge._PLATFORM_NAME.value) in _GPUS
        return find("cpu" if asks_for_gpu else platform)

    undo.callback(xla_bridge.get_backend.cache_clear)
    undo.enter_context(replaced(xla_bridge, "backends", start_backends))
    undo.enter_context(replaced(xla_bridge, "_get_backend_uncached", find_backend))
    undo.enter_context(replaced(jax, "default_backend", lambda: "gpu"))
