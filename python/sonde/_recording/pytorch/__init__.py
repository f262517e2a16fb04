"""Records an eager run of PyTorch."""

import functools
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch.utils._pytree import tree_leaves

from ... import _function_uses, _tensor_uses
from ..._patching import replaced
from .. import gpu
from ..threads import RecordedThread, Recording
from . import hooks
from .devices import Devices, has_cuda
from .recorder import Recorder, find_recorder
from .running import running
from .tensors import Tensors


def install(undo: ExitStack) -> None:
    undo.enter_context(_tensor_uses.patches)
    if not has_cuda():
        undo.enter_context(gpu.patches)
    undo.enter_context(hooks.patches)


def _note_if_unrecorded(recording: Recording, use: str) -> None:
    if not find_recorder():
        recording.note_older_thread()


def start(thread: RecordedThread, undo: ExitStack) -> None:
    tensors = Tensors(thread.trace, thread.recording.is_script)
    devices = Devices(thread.trace.sides, thread.recording.is_script)

    @contextmanager
    def record_thread(thread: RecordedThread) -> Iterator[None]:
        earlier, running.recorder = running.recorder, Recorder(thread, tensors, devices)
        try:
            with running.recorder.calls, running.recorder.kernels:
                yield
        finally:
            running.recorder = earlier

    install(undo)
    if devices.simulates and thread.recording.is_script:
        # Libraries note it when they are imported, so only a whole process may see it.
        undo.enter_context(replaced(torch.version, "cuda", gpu.CUDA_VERSION))
    thread.recording.frontends.append(record_thread)
    undo.enter_context(record_thread(thread))
    notice = functools.partial(_note_if_unrecorded, thread.recording)
    undo.enter_context(_tensor_uses.noticed_by(notice))
    undo.enter_context(_function_uses.noticing())


def describe_tensors(on_host: Iterable[Any], inputs: object) -> None:
    recorder = find_recorder()
    for tensor in on_host:
        if not isinstance(tensor, torch.Tensor):
            raise TypeError(f"on_host holds a {type(tensor).__name__}, not a tensor")
        if recorder:
            recorder.tensors.keep_on_host(tensor)
    if recorder:
        recorder.tensors.inputs.update(map(id, tree_leaves(inputs)))
