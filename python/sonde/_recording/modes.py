"""Watches PyTorch at two levels.

Only the level of Python calls sees `tolist`, `cpu` and printing. Only the level
of kernels sees the reads hidden inside a call, and what backward runs. So a call
is recorded as a symbol, with its kernels as the decomposition.
"""

import bisect
import threading
from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from .._waivers import reasons
from . import moves, names
from .devices import Devices, Side
from .stacks import Stack, Stacks
from .trace import Call, Trace

_Handler = Callable[[Any, tuple[Any, ...], dict[str, Any]], Any]
_COMPOSITE = torch._C.DispatchKey.CompositeImplicitAutograd
_unwatched = torch._C.DisableTorchFunction


class _CallMode(TorchFunctionMode):
    def __init__(self, handle: _Handler) -> None:
        self._handle = handle

    def __torch_function__(
        self, func: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        return self._handle(func, args, kwargs or {})


class _KernelMode(TorchDispatchMode):
    supports_higher_order_operators = True

    def __init__(self, handle: _Handler) -> None:
        super().__init__()
        self._handle = handle

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # That would import it, which takes seconds.

    def __torch_dispatch__(
        self, func: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        with _unwatched():
            return self._handle(func, args, kwargs or {})


class _Running(threading.local):
    #: The Python call, and the step of backward, that this thread is in.
    call: Call | None = None
    step: tuple[object, Call] | None = None
    is_paused = False


class Recorder:
    def __init__(self) -> None:
        self.trace = Trace()
        self.calls = _CallMode(self._run_call)
        self.kernels = _KernelMode(self._run_kernel)
        self._stacks = Stacks()
        self._devices = Devices()
        self._running = _Running()
        # Backward may run on other threads, which act for this one.
        self._thread = threading.get_ident()
        self._reasons = reasons.stack
        self._backward: Stack | None = None
        #: Each call that autograd may have recorded, after the number of its node.
        self._forward: list[tuple[int, Call]] = []

    def _capture(self) -> Stack:
        is_helper = threading.get_ident() != self._thread
        return self._stacks.capture(self._backward if is_helper else None)

    def _start(self, name: str, stack: Stack) -> Call:
        waivers = reasons.stack or self._reasons
        return Call(name, stack, reason=waivers[-1] if waivers else None)

    def note_call(self, name: str, *args: object) -> None:
        """Records a call that PyTorch shows to no mode."""
        with _unwatched():
            self.trace.add(self._start(name, self._capture()), args, {})

    def load_batch(self, load: Callable[[], Any]) -> Any:
        """A dataset stays on the host, though its tensors are from before the run."""
        if self.trace.has_accelerator or self._running.is_paused:
            return load()
        call = Call("torch.utils.data.DataLoader", self._capture(), placement="host")
        self._running.is_paused = True
        try:
            batch = load()
            self.trace.add(call, (), {})
            for item in tree_leaves(
                dict(batch) if isinstance(batch, Mapping) else batch
            ):
                if isinstance(item, torch.Tensor):
                    self.trace.add_results(call, item)
        finally:
            self._running.is_paused = False
        return batch

    def _run_call(
        self, func: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        name = names.get_name(func)
        if name in names.METADATA or self._running.call or self._running.is_paused:
            return func(*args, **kwargs)
        if name == "torch.Tensor.device":
            device = func(*args)
            with _unwatched():
                self._devices.remember(device, self.trace.get_value(args[0]))
            return device
        if name == "torch.Tensor.data.__set__":
            with _unwatched():
                self.trace.bind(args[0], self.trace.get_value(args[1]))
            return func(*args)

        stack = self._capture()
        if name == "torch.device":
            device = func(*args, **kwargs)
            named = args[0] if args else device
            self._devices.remember(
                device, self._devices.resolve(named, stack.places[0])
            )
            return device
        if name in names.BACKWARDS:
            outer, self._backward = self._backward, stack
            try:
                return func(*args, **kwargs)
            finally:
                self._backward, self._running.step = outer, None
        return self._record_call(
            self._start(name, stack), moves.Request(func, args, kwargs)
        )

    def _record_call(self, call: Call, request: moves.Request) -> Any:
        with _unwatched():
            destination = moves.find_destination(
                call.callee, request, call.stack.places[0], self.trace, self._devices
            )
            if destination is None:
                self.trace.add(call, request.args, request.kwargs)
            else:
                self.trace.add(
                    call, *moves.describe_move(call.callee, request, destination)
                )
        if isinstance(destination, Side):
            call.placement = destination.name.lower()
        elif destination is None and (
            not call.operands or call.callee in names.FACTORIES
        ):
            call.placement = "host"
        self._forward.append((torch.autograd._get_sequence_nr(), call))

        self._running.call = call
        try:
            result = request.function(*request.args, **request.kwargs)
            if destination and request.args and result is request.args[0]:
                # A leaf that stood for itself has to get its own gradient.
                if (
                    result.requires_grad
                    and result.is_leaf
                    and destination is not Side.HOST
                ):
                    return result
                result = moves.set_apart(result)
        finally:
            self._running.call = None
        with _unwatched():
            self.trace.add_results(call, result)
            if call.callee in names.PACKERS:
                lengths = Call(f"{call.callee}.lengths", call.stack, placement="host")
                self.trace.add_results(self.trace.add(lengths, (), {}), result[-1])
        return result

    def _get_backward_step(self) -> Call | None:
        """Returns a call for the node that autograd is running, if it runs one.

        Its operands are the result and then the operands of its forward call.
        """
        node = torch._C._current_autograd_node()
        if node is None or self._backward is None:
            return None
        key = node.name(), node._sequence_nr()
        step = self._running.step
        if step and step[0] == key and step[1] is self.trace.calls[-1]:
            return step[1]
        call = self._start(f"autograd.{key[0].rpartition(':')[2]}", self._backward)
        index = bisect.bisect_right(self._forward, key[1], key=lambda entry: entry[0])
        values = []
        if index > 0 and key[1] < torch.autograd._get_sequence_nr():
            forward = self._forward[index - 1][1]
            values = forward.results[:1] + forward.operands
        self._running.step = key, self.trace.add(call, values, {})
        return call

    def _run_kernel(
        self, func: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        if self._running.is_paused:
            return func(*args, **kwargs)
        # Autograd takes composite ops apart, and inference mode skips autograd.
        if torch.is_inference_mode_enabled() and _is_composite(func):
            with self.kernels:
                return func._op_dk(_COMPOSITE, *args, **kwargs)

        name = names.get_name(func)
        parent = self._running.call or self._get_backward_step()
        call = (
            Call(name, parent.stack, parent)
            if parent
            else self._start(name, self._capture())
        )
        shown = kwargs
        if name == "aten.lift_fresh":
            # It takes a tensor that was just built from Python's data.
            self.trace.add(call, (), {})
            call.placement = "host"
        else:
            if parent and kwargs.get("device") is not None:
                # What a call makes for its own use goes where its operands are.
                shown = {**kwargs, "device": parent.operands}
                call.placement = parent.placement
            self.trace.add(call, args, shown)
        result = func(*args, **kwargs)
        self.trace.add_results(call, result)
        return result


def _is_composite(func: Any) -> bool:
    return (
        isinstance(func, torch._ops.OpOverload)
        and torch._C._dispatch_has_kernel(func.name())
        and func.has_kernel_for_dispatch_key(_COMPOSITE)
        and not func.has_kernel_for_dispatch_key(torch._C.DispatchKey.CPU)
    )
