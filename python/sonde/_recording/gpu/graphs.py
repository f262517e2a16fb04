"""CUDA graphs. A capture notes its kernels, and a replay runs them again."""

import threading
from contextlib import ExitStack
from typing import Any

import torch

from ..._patching import replaced
from ..pytorch.arguments import list_tensors
from ..pytorch.modes import KernelMode
from ..pytorch.tensors import find_storage, unwatched
from .runtime import give, simulate


class _Capturing(threading.local):
    is_on = False


_capturing = _Capturing()


class Graph:
    def __init__(self, keep_graph: bool = False) -> None:
        self._kernels: list[tuple[Any, Any, Any, list[torch.Tensor]]] = []
        self._originals: list[tuple[torch.Tensor, torch.Tensor]] = []
        self._mode = KernelMode(self._capture)

    def _capture(self, kernel: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        for parameter, argument in zip(kernel._schema.arguments, args, strict=False):
            if parameter.alias_info and parameter.alias_info.is_write:
                with torch._C._DisableTorchDispatch():
                    self._originals += [(x, x.clone()) for x in list_tensors(argument)]
        result = kernel(*args, **kwargs)
        self._kernels.append((kernel, args, kwargs, list_tensors(result)))
        return result

    def capture_begin(self, *_: object, **__: object) -> None:
        _capturing.is_on = True
        self._mode.__enter__()

    def capture_end(self) -> None:
        self._mode.__exit__(None, None, None)
        _capturing.is_on = False
        # A real capture runs nothing.
        with unwatched(), torch._C._DisableTorchDispatch():
            while self._originals:
                tensor, original = self._originals.pop()
                tensor.data.copy_(original)

    def replay(self) -> None:
        with unwatched(), torch._C._DisableTorchDispatch(), torch.no_grad():
            for kernel, args, kwargs, outputs in self._kernels:
                results = list_tensors(kernel(*args, **kwargs))
                for output, result in zip(outputs, results, strict=True):
                    if find_storage(output) is not find_storage(result):
                        output.data.copy_(result)

    def reset(self) -> None:
        self._kernels.clear()

    def pool(self) -> tuple[int, int]:
        return 0, id(self)


def install(undo: ExitStack) -> None:
    for module in torch.cuda, torch.cuda.graphs:
        undo.enter_context(replaced(module, "CUDAGraph", Graph))
        simulate(
            undo,
            module,
            is_current_stream_capturing=lambda: _capturing.is_on,
            graph_pool_handle=give((0, 0)),
        )
    simulate(undo, torch._C, _host_emptyCache=give(None))
    undo.enter_context(replaced(torch.cuda.graph, "default_capture_stream", None))
