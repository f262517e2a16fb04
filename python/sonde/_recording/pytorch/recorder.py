"""Records the calls of one thread.

Only the level of Python calls sees `tolist`, `cpu` and printing. Only the level of
kernels sees the reads hidden inside a call, and what backward runs. So a call is
recorded as a symbol, with its kernels as the decomposition. When it comes again from
the same stack, with operands of the same kinds, it is counted and runs unwatched.
"""

import sys
import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import torch

from ..sides import Side
from ..stacks import Place, Stack
from ..threads import RecordedThread
from ..trace import Call, Value
from . import bodies, custom, hollow, moves, names, steps
from .answers import ANSWERS, Question
from .arguments import Arguments, list_tensors
from .backward import Backward, Pass
from .devices import Devices
from .kernels import Kernels
from .modes import CallMode, KernelMode
from .running import running
from .subclasses import is_wrapper
from .tensors import Tensors, find_storage, unwatched


def find_recorder() -> "Recorder | None":
    recorder = running.recorder
    return recorder if recorder and not recorder.thread.recording.is_closed else None


class Recorder:
    def __init__(
        self, thread: RecordedThread, tensors: Tensors, devices: Devices
    ) -> None:
        self.thread = thread
        self.trace = thread.trace
        self.tensors = tensors
        self.devices = devices
        self.calls = CallMode(self._run_call)
        self.kernels = KernelMode(Kernels(self).run)
        #: The side of an unknown tensor, in a loader, backward or TorchScript.
        self.default: Side | None = None
        #: It stands for the stack of each call, while a module is being moved.
        self.fixed_stack: Stack | None = None
        self.passes = Backward(self)
        self.backward: Pass | None = None
        #: The ids of the modules that have run in this round.
        self.modules: set[int] = set()
        #: A hash of the calls since the last backward pass.
        self.path = 0
        self._thread_id = threading.get_ident()

    def capture(self) -> Stack:
        if self.fixed_stack:
            return self.fixed_stack
        # On a GPU, backward runs on other threads.
        is_helper = self.backward and threading.get_ident() != self._thread_id
        caller = self.backward.stack if self.backward and is_helper else None
        return self.trace.stacks.capture(caller)

    def find_call(
        self,
        name: str,
        stack: Stack,
        args: Any,
        kwargs: dict[str, Any],
        detail: Hashable = None,
    ) -> tuple[Call, Arguments, Hashable]:
        """The key is None for a call that is known. `detail` sets equal calls apart."""
        arguments, reason = (
            Arguments(self.tensors, self.default),
            self.thread.get_reason(),
        )
        key: list[Hashable] = [
            stack,
            name,
            reason,
            detail,
            *map(arguments.summarize, args),
        ]
        for keyword, value in kwargs.items():
            key += keyword, arguments.summarize(value)
        if call := self.trace.known_calls.get(tuple(key)):
            return call, arguments, None
        call = arguments.print(Call(name, stack, reason=reason), args, kwargs)
        return self.trace.add(call), arguments, tuple(key)

    def note_call(self, name: str, *args: object, stack: Stack | None = None) -> Call:
        """Records a call that PyTorch shows to no mode."""
        with unwatched():
            call, _, key = self.find_call(name, stack or self.capture(), args, {})
        if key:
            self.trace.known_calls[key] = call
        self.thread.count(call)
        return call

    def _run_call(
        self, func: Any, types: Any, args: Any, kwargs: dict[str, Any]
    ) -> Any:
        name = names.get_name(func)
        if names.is_ignored(name) or running.call or self.thread.recording.is_closed:
            return func(*args, **kwargs)
        if name in ANSWERS and (
            name != "torch.Tensor.type" or len(args) + len(kwargs) == 1
        ):
            with unwatched():
                question = Question(self, func, args, kwargs, sys._getframe(2))
                return ANSWERS[name](question)
        if types and _is_for_subclass(name, types, kwargs):
            result = bodies.run_subclass_call(self, func, types, args, kwargs)
            if result is not NotImplemented:
                return result
        if not args and names.FIRST_KEYWORDS.get(name) in kwargs:
            kwargs = dict(kwargs)
            args = (kwargs.pop(names.FIRST_KEYWORDS[name]),)

        stack = self.capture()
        request = moves.Request(func, args, kwargs, args, kwargs)
        with unwatched():
            if moves.names_device(name, func, kwargs):
                planner = moves.Planner(self.tensors, self.devices, self.default)
                request = planner.plan(name, func, args, kwargs, _find_place(stack))
                name = "sonde.to_meta" if request.is_to_meta else name
            call, arguments, key = self.find_call(
                name,
                stack,
                request.shown_args,
                request.shown_kwargs,
                request.destination,
            )
        call.is_assumed |= request.is_assumed
        self.thread.count(call)
        self.path = hash((self.path, id(call)))

        if key:
            self._classify(call, request, arguments)
        result = self._execute(call, request, arguments.values, is_new=bool(key))
        with unwatched():
            self.bind_results(call, result, arguments, request.destination)
            if call.takes_host_scalar:
                self._follow_scalars(result, arguments)
        if key:
            self.trace.known_calls[key] = call
        return result

    def _classify(
        self, call: Call, request: moves.Request, arguments: Arguments
    ) -> None:
        """Finds what the later runs of a new call will need."""
        if call.callee in names.MOVES:
            call.is_variable = any(map(is_wrapper, arguments.tensors))
            return
        if custom.is_custom(request.function):
            call.is_variable = True
        with unwatched():
            for tensor, value in zip(arguments.tensors, arguments.values, strict=True):
                call.is_variable |= steps.is_sparse(tensor) or is_wrapper(tensor)
                call.takes_host_scalar |= not (tensor.dim() or value.side.is_on_device)
        call.takes_host_scalar &= any(x.side.is_on_device for x in arguments.values)

    def _follow_scalars(self, result: Any, arguments: Arguments) -> None:
        """A kernel takes a host's scalar with no copy, but its gradient needs one."""
        for tensor, source in zip(arguments.tensors, arguments.values, strict=True):
            if tensor.requires_grad and not source.side.is_on_device:
                for made in list_tensors(result)[:1]:
                    self._watch_gradient(made, self.tensors.get_value(made), source)

    def _execute(
        self, call: Call, request: moves.Request, operands: list[Value], is_new: bool
    ) -> Any:
        is_hollow = any(value.is_hollow for value in operands)
        is_new = is_new and names.has_kernels(call.callee) and not request.is_to_meta
        running.call, running.is_new = call, is_new
        is_plain = not (is_new or is_hollow or call.is_variable)
        if call.is_variable and custom.is_custom(request.function):
            custom.note_composite(self, request.function, request.args, request.kwargs)
        was_on = is_plain and self.kernels.hide()
        try:
            if is_plain:
                result = request.function(*request.args, **request.kwargs)
            elif is_hollow and call.callee not in names.MOVES:
                with self.kernels.shown():
                    result = hollow.run_call(
                        call, request.function, request.args, request.kwargs
                    )
            else:
                with self.kernels.shown():
                    result = request.function(*request.args, **request.kwargs)
            if request.destination and call.callee in names.CONVERSIONS:
                result = self._finish_move(result, request, operands)
            return result
        except (NotImplementedError, RuntimeError) as error:
            if self.devices.simulates and names.needs_cuda(error):
                self.thread.note_gap(
                    f"the simulated GPU cannot run '{call.callee}', which needs CUDA",
                    call.stack,
                )
            raise
        finally:
            running.call = None
            if was_on:
                self.kernels.show()

    def _finish_move(
        self, result: torch.Tensor, request: moves.Request, operands: list[Value]
    ) -> Any:
        source, destination = (
            request.args[0] if request.args else None,
            request.destination,
        )
        assert destination
        running.is_new = False
        if not isinstance(source, torch.Tensor):
            # It may share the memory of a NumPy array.
            return result if destination.index is None else result.clone()
        side = operands[0].side
        is_between_gpus = None not in (side.index, destination.index)
        crosses = side.is_on_device != destination.is_on_device
        if result.device != source.device or not (
            crosses or (is_between_gpus and side is not destination)
        ):
            return result
        with self.kernels.hidden():
            result = moves.set_apart(result, source, side, destination)
        with unwatched():
            value = self.tensors.get_argument(result, destination)
            if crosses:
                self._watch_gradient(result, value, operands[0])
        return result

    def _watch_gradient(self, tensor: Any, result: Value, source: Value) -> None:
        if node := tensor.grad_fn:
            node.register_prehook(lambda _: self._see_gradient_cross(result, source))

    def _see_gradient_cross(self, result: Value, source: Value) -> None:
        if self.backward and not self.thread.recording.is_closed:
            stack = self.backward.stack
            self.note_call("autograd.ToCopyBackward0", result, source, stack=stack)

    def _place_result(
        self, call: Call, tensor: torch.Tensor, arguments: Arguments, side: Side | None
    ) -> Side:
        """`side` is where the call says that its results go."""
        storage, operands = find_storage(tensor), arguments.values
        for operand, value in zip(arguments.tensors, operands, strict=True):
            is_view = storage is not None and storage is find_storage(operand)
            if operand is tensor or is_view:
                # A move that shares its elements has already said where they are.
                moved = self.tensors.find(tensor) if side else None
                return (moved or value).side
        sides = self.trace.sides
        is_list = call.callee in names.FROM_DATA and call.arguments.startswith(
            ("[", "(")
        )
        if side is None and (call.callee in names.FACTORIES or is_list):
            side = sides.host
        elif side is None and call.callee in names.FOLLOWERS:
            side = sides.join([operands[0].side])
        side = side or sides.join(value.side for value in operands)
        self.tensors.mark(storage, side)
        return side

    def bind_results(
        self, call: Call, result: Any, arguments: Arguments, side: Side | None
    ) -> None:
        tensors = list_tensors(result)
        if not tensors:
            call.returns_number |= isinstance(result, int | float | complex)
            return
        if not call.results:
            for tensor in tensors:
                is_lengths = call.callee in names.PACKERS and tensor is tensors[-1]
                wanted = self.trace.sides.host if is_lengths else side
                found = self._place_result(call, tensor, arguments, wanted)
                call.results.append(self.tensors.define(tensor, found, call.parent))
        else:
            # A call such as `split` may have more results than it first had.
            for position, tensor in enumerate(tensors):
                self.tensors.bind(
                    tensor, call.results[min(position, len(call.results) - 1)]
                )
        if type(tensors[0]) is not torch.Tensor:
            bodies.place_parts(self, filter(is_wrapper, tensors), side is not None)

    @contextmanager
    def in_hook(self) -> Iterator[None]:
        """Records the Python that PyTorch runs from inside a call."""
        call, is_new, default = running.call, running.is_new, self.default
        running.call = None
        if call:
            self.default = self.trace.sides.join(x.side for x in call.operands)
        try:
            with nullcontext() if self.calls.is_on() else self.calls:
                yield
        finally:
            running.call, running.is_new, self.default = call, is_new, default

    @contextmanager
    def in_body(self) -> Iterator[None]:
        """The same from inside a kernel, where both modes are off."""
        with torch._C._EnableTorchFunction(), self.in_hook(), self.kernels:
            yield


def _find_place(stack: Stack) -> Place | None:
    """Returns the place that spells out a call's arguments."""
    places = (x for x in stack.places if x.code.co_filename != torch._ops.__file__)
    return next(places, None)


def _is_for_subclass(name: str, types: Any, kwargs: dict[str, Any]) -> bool:
    """It may switch the mode off, so it does not get what only that mode can see."""
    return (
        bodies.have_own_calls(tuple(types))
        and torch._C._is_torch_function_enabled()
        and not (
            name in names.MOVES or name in names.PYTHON_READS or "device" in kwargs
        )
    )
