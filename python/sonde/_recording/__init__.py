"""Records an eager run of PyTorch as trace IR. It judges nothing."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import torch

from .hooks import hooked
from .modes import Recorder
from .printer import print_trace


@contextmanager
def record(on_host: Iterable[torch.Tensor]) -> Iterator[Callable[[], str]]:
    """Records this thread. What it yields returns the IR."""
    recorder = Recorder()
    for tensor in on_host:
        if not isinstance(tensor, torch.Tensor):
            raise TypeError(f"on_host holds a {type(tensor).__name__}, not a tensor")
        recorder.trace.keep_on_host(tensor)
    with hooked(recorder), recorder.calls, recorder.kernels:
        yield lambda: print_trace(recorder.trace)
