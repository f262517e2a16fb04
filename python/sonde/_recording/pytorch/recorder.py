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
from ..stacks import Stack
from ..threads import RecordedThread
from ..trace import Call, Value
from . import collectives, custom, hollow, moves, names
from .answers import ANSWERS, Question
from .arguments import Arguments, list_tensors
from .backward import Backward, Pass
from .devices import Devices
from .modes import CallMode, KernelMode
from .tensors import Tensors, find_storage, unwatched

_COMPOSITE = torch._C.DispatchKey.CompositeImplicitAutograd


class _Running(threading.local):
    recorder: "Recorder | None" = None
    #: The Python call that this thread is in, and whether its kernels are wanted.
    call: Call | None = None
    is_new = False


running = _Running()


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
        self.kernels = KernelMode(self._run_kernel)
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
        self._stand_ins = hollow.StandIns()
        self._thread_id = threading.get_ident()

    def capture(self) -> Stack:
        if self.fixed_stack:
            return self.fixed_stack
        # On a GPU, backward runs on other threads.
        is_helper = self.backward and threading.get_ident() != self._thread_id
        caller = self.backward.stack if self.backward and is_helper else None
        return self.trace.stacks.capture(caller)

    def _find_call(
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
            call, _, key = self._find_call(name, stack or self.capture(), args, {})
        if key:
            self.trace.known_calls[key] = call
        self.thread.count(call)
        return call

    def _run_call(self, func: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        name = names.get_name(func)
        if names.is_ignored(name) or running.call or self.thread.recording.is_closed:
            return func(*args, **kwargs)
        if name in ANSWERS and (
            name != "torch.Tensor.type" or len(args) + len(kwargs) == 1
        ):
            with unwatched():
                question = Question(self, func, args, kwargs, sys._getframe(2))
                return ANSWERS[name](question)

        stack = self.capture()
        request = moves.Request(func, args, kwargs, args, kwargs)
        with unwatched():
            if moves.names_device(name, func, kwargs):
                planner = moves.Planner(self.tensors, self.devices, self.default)
                place = stack.places[0] if stack.places else None
                request = planner.plan(name, func, args, kwargs, place)
                name = "sonde.to_meta" if request.is_to_meta else name
            call, arguments, key = self._find_call(
                name,
                stack,
                request.shown_args,
                request.shown_kwargs,
                request.destination,
            )
        call.is_assumed |= request.is_assumed
        self.thread.count(call)
        self.path = hash((self.path, id(call)))

        result = self._execute(call, request, arguments.values, is_new=bool(key))
        with unwatched():
            self._bind_results(call, result, arguments, request.destination)
        if key:
            self.trace.known_calls[key] = call
        return result

    def _execute(
        self, call: Call, request: moves.Request, operands: list[Value], is_new: bool
    ) -> Any:
        is_hollow = any(value.is_hollow for value in operands)
        is_new = is_new and names.has_kernels(call.callee) and not request.is_to_meta
        running.call, running.is_new = call, is_new
        # The body of a custom operator may take another path each time.
        is_plain = not (is_new or is_hollow or custom.is_custom(request.function))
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
        result = moves.set_apart(result, source, side, destination)
        with unwatched():
            value = self.tensors.get_argument(result, destination)
            if result.grad_fn and crosses:
                result.grad_fn.register_prehook(
                    lambda _: self._see_gradient_cross(value, operands[0])
                )
        return result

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

    def _bind_results(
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
            return
        # A call such as `split` may have more results than it first had.
        for position, tensor in enumerate(tensors):
            self.tensors.bind(
                tensor, call.results[min(position, len(call.results) - 1)]
            )

    def _run_kernel(self, func: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        if self.thread.recording.is_closed:
            return func(*args, **kwargs)
        # Autograd takes composite ops apart, and inference mode skips autograd.
        if torch.is_inference_mode_enabled() and _is_composite(func):
            with self.kernels:
                return func._op_dk(_COMPOSITE, *args, **kwargs)
        parent = running.call
        if parent is None:
            return self._run_lone_kernel(func, args, kwargs)
        if custom.is_custom(func):
            return custom.run_body(self, func, args, kwargs)
        if not running.is_new:
            return self._stand_ins.run_kernel(parent, func, args, kwargs)

        call = Call(names.get_name(func), parent.stack, parent)
        sides, side = self.trace.sides, None
        if call.callee == "aten.lift_fresh":
            # It takes a tensor that was just built from Python's data.
            self.tensors.forget(args[0])
            args_shown, side = (), sides.host
        else:
            args_shown = args
        # What a call makes for its own use goes where its operands are.
        own = sides.join(value.side for value in parent.operands)
        arguments = Arguments(self.tensors, own, parent)
        self.trace.add(arguments.print(call, args_shown, kwargs))
        result = self._stand_ins.run_kernel(parent, func, args, kwargs)
        self._bind_results(
            call, result, arguments, side or (None if call.operands else own)
        )
        return result

    def _run_lone_kernel(self, func: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        """Backward, TorchScript and extensions run kernels outside any Python call."""
        name, sides = names.get_name(func), self.trace.sides
        node = torch._C._current_autograd_node() if self.backward else None
        if name == "aten.lift_fresh":
            self.tensors.get_value(args[0], sides.host)
            return func(*args, **kwargs)
        if name == "aten.set_":
            self.tensors.forget(args[0])
            return func(*args, **kwargs)
        self._fill_blanks(list_tensors([*args, *kwargs.values()]))

        stack = self.backward.stack if self.backward and node else self.capture()
        if collectives.is_gloo_kernel(name, args):
            callee = name.replace("c10d", "gloo")
            call = self.note_call(callee, list_tensors(args), stack=stack)
            if self.backward:
                self.backward.calls.append(call)
        step = f"autograd.{node.name().rpartition(':')[2]}" if node else name
        call, arguments, key = self._find_call(
            step, stack, args, kwargs, (name, self.default)
        )
        if key and node:
            call.body.append(Call(name, stack, call, call.arguments, call.operands))
            call.arguments, call.operands = "", []
        self.thread.count(call)
        if self.backward and node:
            self.backward.calls.append(call)
        if custom.is_custom(func):
            result = custom.run_body(self, func, args, kwargs)
        else:
            result = self._stand_ins.run_kernel(call, func, args, kwargs)
        side = None if arguments.values else self.default or sides.blank
        self._bind_results(call, result, arguments, side)
        if key:
            self.trace.known_calls[key] = call
        return result

    def _fill_blanks(self, operands: list[torch.Tensor]) -> None:
        """C++ does not say which side it allocates on, as for DDP's buckets."""
        sides = [self.tensors.get_value(x, self.default).side for x in operands]
        joined = self.trace.sides.join(sides)
        for tensor, side in zip(operands, sides, strict=True):
            if side is not self.trace.sides.blank:
                continue
            storage = find_storage(tensor)
            if joined.is_on_device:
                self.tensors.mark(storage, joined)
            # A view of it may have been filled.
            if self.tensors.find_mark(storage) is not side:
                self.tensors.forget(tensor)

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


def _is_composite(func: Any) -> bool:
    return (
        isinstance(func, torch._ops.OpOverload)
        and torch._C._dispatch_has_kernel(func.name())
        and func.has_kernel_for_dispatch_key(_COMPOSITE)
        and not func.has_kernel_for_dispatch_key(torch._C.DispatchKey.CPU)
    )
