"""Records the kernels of one thread: inside their Python call, or on their own."""

from typing import TYPE_CHECKING, Any

import torch

from ..stacks import Stack
from ..trace import Call
from . import bodies, hollow, names, steps
from .arguments import Arguments, list_tensors
from .running import running
from .tensors import find_storage

if TYPE_CHECKING:
    from .recorder import Recorder

_COMPOSITE = torch._C.DispatchKey.CompositeImplicitAutograd


class Kernels:
    def __init__(self, recorder: "Recorder") -> None:
        self._recorder = recorder
        self._trace = recorder.trace
        self._tensors = recorder.tensors
        self._stand_ins = hollow.StandIns()

    def run(self, func: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        recorder = self._recorder
        if recorder.thread.recording.is_closed:
            return func(*args, **kwargs)
        # Autograd takes composite ops apart, and inference mode skips autograd.
        if torch.is_inference_mode_enabled() and _is_composite(func):
            with recorder.kernels:
                return func._op_dk(_COMPOSITE, *args, **kwargs)
        parent = running.call
        if parent is None:
            return self._run_lone_kernel(func, args, kwargs)
        if run_body := bodies.find_runner(func, args, kwargs):
            parent.is_variable = True
            result = run_body(recorder, func, args, kwargs)
            # The calls of the body stand after the parent, whose kernels go on.
            for tensor in list_tensors(result):
                if value := self._tensors.find(tensor):
                    self._tensors.get_argument(tensor, value.side)
            return result
        is_move = parent.callee in names.MOVES
        if not is_move and self._take_steps(names.get_name(func), args, parent.stack):
            return self._stand_ins.run_kernel(parent, func, args, kwargs)
        if not running.is_new:
            return self._stand_ins.run_kernel(parent, func, args, kwargs)

        call = Call(names.get_name(func), parent.stack, parent)
        sides, side = self._trace.sides, None
        if call.callee == "aten.lift_fresh":
            # It takes a tensor that was just built from Python's data.
            self._tensors.forget(args[0])
            args_shown, side = (), sides.host
        else:
            args_shown = args
        # What a call makes for its own use goes where its operands are.
        own = sides.join(value.side for value in parent.operands)
        arguments = Arguments(self._tensors, own, parent)
        self._trace.add(arguments.print(call, args_shown, kwargs))
        result = self._stand_ins.run_kernel(parent, func, args, kwargs)
        recorder.bind_results(
            call, result, arguments, side or (None if call.operands else own)
        )
        return result

    def _take_steps(self, name: str, args: Any, stack: Stack) -> bool:
        """Returns true if one of the steps is the kernel itself."""
        recorder = self._recorder
        taken = steps.list_steps(recorder, name, args)
        if taken is None:
            return False
        if runner := running.call or recorder.backward:
            runner.is_variable = True
        for step in taken:
            recorder.note_call(*step, stack=stack)
        return any(step[0] == name for step in taken)

    def _run_lone_kernel(self, func: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        """Backward, TorchScript and extensions run kernels outside any Python call."""
        recorder, backward = self._recorder, self._recorder.backward
        name, sides = names.get_name(func), self._trace.sides
        node = torch._C._current_autograd_node() if backward else None
        if name == "aten.lift_fresh":
            self._tensors.get_value(args[0], sides.host)
            return func(*args, **kwargs)
        if name == "aten.set_":
            self._tensors.forget(args[0])
            return func(*args, **kwargs)
        if name == "aten.copy_" and any(args[2:]):
            self._keep_source_on_host(args[1])
        self._fill_blanks(list_tensors([*args, *kwargs.values()]))

        stack = backward.stack if backward and node else recorder.capture()
        if self._take_steps(name, args, stack):
            return func(*args, **kwargs)
        step = f"autograd.{node.name().rpartition(':')[2]}" if node else name
        call, arguments, key = recorder.find_call(
            step, stack, args, kwargs, (name, recorder.default)
        )
        if key and node:
            call.body.append(Call(name, stack, call, call.arguments, call.operands))
            call.arguments, call.operands = "", []
        recorder.thread.count(call)
        if backward:
            backward.calls.append(call)
        if run_body := bodies.find_runner(func, args, kwargs):
            if backward:
                backward.is_variable = True
            result = run_body(recorder, func, args, kwargs)
        else:
            result = self._stand_ins.run_kernel(call, func, args, kwargs)
        side = None if arguments.values else recorder.default or sides.blank
        recorder.bind_results(call, result, arguments, side)
        if key:
            self._trace.known_calls[key] = call
        return result

    def _keep_source_on_host(self, source: torch.Tensor) -> None:
        """C++ queues a copy of memory that it has allocated only to upload it."""
        sides, storage = self._trace.sides, find_storage(source)
        if self._tensors.find_mark(storage) is sides.blank:
            self._tensors.mark(storage, sides.host)
            self._tensors.forget(source)

    def _fill_blanks(self, operands: list[torch.Tensor]) -> None:
        """C++ does not say which side it allocates on, as for DDP's buckets."""
        recorder = self._recorder
        sides = [self._tensors.get_value(x, recorder.default).side for x in operands]
        joined = self._trace.sides.join(sides)
        for tensor, side in zip(operands, sides, strict=True):
            if side is not self._trace.sides.blank:
                continue
            storage = find_storage(tensor)
            if joined.is_on_device:
                self._tensors.mark(storage, joined)
            # A view of it may have been filled.
            if self._tensors.find_mark(storage) is not side:
                self._tensors.forget(tensor)


def _is_composite(func: Any) -> bool:
    return (
        isinstance(func, torch._ops.OpOverload)
        and torch._C._dispatch_has_kernel(func.name())
        and func.has_kernel_for_dispatch_key(_COMPOSITE)
        and not func.has_kernel_for_dispatch_key(torch._C.DispatchKey.CPU)
    )
