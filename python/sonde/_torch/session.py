"""One watch's part in a PyTorch program."""

import functools
import os
import sys
import threading
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from types import FrameType
from typing import Any

import torch

from .. import _function_uses, _tensor_uses
from .._judge import Judge
from .._nodes import is_leaf, list_nodes
from .._structures import find_in
from . import plain_paths, workers
from .events import ExitKind
from .hooks import patches
from .listening import Mode, find_listeners, looking, uncompiled
from .places import ROLES, Role
from .tensors import list_tensors, revive
from .training import Training

_trainings: weakref.WeakSet[Training] = weakref.WeakSet()


def _stop_in_child() -> None:
    for training in _trainings:
        training.stop_in_child()


os.register_at_fork(after_in_child=_stop_in_child)


def _find_caller() -> FrameType | None:
    frame: FrameType | None = sys._getframe()
    while frame and ROLES[frame.f_code.co_filename] is not Role.USER:
        frame = frame.f_back
    return frame


class Session:
    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._training = Training(judge)
        self._mode = Mode(self._training)
        self._first_node = 0
        #: The arguments of the call, each with its name and its version.
        self._arguments: list[tuple[str, torch.Tensor, int]] = []
        _trainings.add(self._training)
        self.close = weakref.finalize(self, self._training.release)
        self.close.atexit = False

    @contextmanager
    def watching(self, is_call: bool) -> Iterator[None]:
        training, first_step = self._training, self._judge.step
        self._first_node = torch.autograd._get_sequence_nr()
        training.places.outermost = _find_caller()
        training.thread = threading.get_ident()
        training.set_active(True)
        notice = functools.partial(workers.note_if_unwatched, self._judge)
        is_unwinding = True
        try:
            with (
                workers.being_watched(),
                nullcontext() if is_call else _tensor_uses.noticed_by(notice),
                nullcontext() if is_call else _function_uses.noticing(),
                patches,
                self._mode,
            ):
                yield
            is_unwinding = False
        finally:
            training.set_active(False)
            training.places.outermost = None
            self._arguments.clear()
            with workers.being_watched(), looking():
                if not self._judge.lasts_to_the_end:
                    training.see_kept_indices()
                # A call is a step, unless an optimizer in it has counted those.
                self._end(is_call and self._judge.step == first_step, is_unwinding)

    def _end(self, ends_step: bool, is_unwinding: bool) -> None:
        training = self._training
        training.see_parameters(training.places.capture())
        training.results.add_gradients()
        training.results.updated.clear()
        self._judge.step += ends_step
        training.awaits_forward = False
        error = training.judge_stretch()
        training.forget_parameters()
        training.store_num_steps()
        lost, training.team.error = training.team.error, None
        error = error or (None if is_unwinding else lost)
        # The program's own exception goes first, and the finding is its note.
        failure = sys.exception() if is_unwinding else None
        if error and failure:
            failure.add_note(str(error))
        else:
            training.announce(error)

    def judge_if_suspect(self) -> None:
        with looking():
            self._training.judge_if_suspect()

    def name_inputs(self, inputs: dict[str, Any]) -> None:
        with looking():
            for name, item in inputs.items():
                for path, tensor in find_in(item, torch.Tensor, name):
                    for _, view in list_tensors(tensor):
                        self._training.names.setdefault(view[0], path)
                    if self._judge.measures and not tensor.is_inference():
                        self._arguments.append((path, tensor, tensor._version))

    def see_result(self, result: Any) -> None:
        training = self._training
        if not training.is_on:
            return
        with looking():
            named = list(find_in(result, torch.Tensor, "result", opens_objects=True))
            tensors = [tensor for _, tensor in named]
            for name, tensor in named:
                training.results.add(name, tensor)
            for name, tensor, version in self._arguments:
                is_updated = id(tensor) in training.results.updated
                if tensor._version != version and not is_updated:
                    training.results.add(f"after_{name}", tensor)
            training.add_exit(ExitKind.RESULT, training.places.capture(), tensors)
            nodes = list_nodes(tensors, max(self._first_node, 1))
        if nodes:
            _LaterBackward(self._mode, training, nodes)


class _LaterBackward:
    """Watches the nodes that a call has made, if they run after it has returned.

    The engine restores a thread's modes after each node, once it has added up that
    node's gradients. So each node pushes the mode, and none pops it.
    """

    def __init__(self, mode: Mode, training: Training, nodes: list[Any]) -> None:
        self._mode, self._training = mode, training
        self._step = training.step
        self._models = list(training.places.models)
        self._is_running = self._is_pushed = False
        inside = {node for node in nodes if not is_leaf(node)}
        for node in inside:
            node.register_prehook(self._enter)
        self._leaves = [weakref.ref(node.variable) for node in nodes if is_leaf(node)]
        plain_paths.hide_nodes(list(inside), ExitStack())
        for node in inside:
            # For each of its gradients, whether it leaves the call, and to what.
            ends = [
                (other not in inside, other.variable if is_leaf(other) else None)
                for other, _ in node.next_functions
            ]
            node.register_hook(functools.partial(self._leave, ends))

    @uncompiled
    def _enter(self, cotangents: Any) -> None:
        training = self._training
        run = training.judge.store.run
        is_heard = any(x.team is training.team for x in find_listeners())
        if is_heard or not run.release.alive:
            return
        if not self._is_running:
            self._is_running = True
            training.step = self._step
            training.places.models += self._models
            torch.autograd.Variable._execution_engine.queue_callback(self._finish)
        self._is_pushed = True
        torch._C._push_on_torch_dispatch_stack(self._mode)

    @uncompiled
    def _leave(self, ends: list[tuple[bool, Any]], gradients: Any, _: Any) -> None:
        if not self._is_pushed:
            return
        self._is_pushed = False
        training = self._training
        for (leaves, owner), gradient in zip(ends, gradients, strict=False):
            if leaves and training.is_on:
                with looking():
                    place = training.places.capture()
                    training.add_exit(ExitKind.GRADIENT, place, gradient, owner)

    def _finish(self) -> None:
        self._is_running = False
        run = self._training.judge.store.run
        was_paused = run.is_paused
        run.resume()
        try:
            with looking():
                leaves = revive(leaf() for leaf in self._leaves)
                self._training.results.note_gradients(leaves)
                self._training.results.add_gradients()
                self._training.announce(self._training.judge_stretch())
        finally:
            if was_paused:
                self._training.judge.complete()
