"""Runs the Python that PyTorch calls with its modes off, so that its calls are seen.

That is the bodies of custom operators, of tensor subclasses and of control flow.
"""

import functools
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import torch
from torch._ops import HigherOrderOperator

from ..._nodes import CONTROL_FLOW
from ..._patching import replaced
from . import custom, hollow
from .arguments import list_tensors
from .devices import hidden_gpu, selected
from .subclasses import is_distributed, is_fake, is_wrapper, list_parts
from .tensors import unwatched

if TYPE_CHECKING:
    from .recorder import Recorder

_Runner = Callable[["Recorder", Any, Any, Any], Any]

_READ_NUMBER = torch.ops.aten._local_scalar_dense.default


@functools.lru_cache(maxsize=256)
def have_own_calls(kinds: tuple[Any, ...]) -> bool:
    """Returns true if the first of the classes to get a call has code for it."""
    plain = vars(torch.Tensor)["__torch_function__"].__func__
    is_plain = getattr(kinds[0].__torch_function__, "__func__", plain) is plain
    return not is_plain and not is_fake(kinds[0])


def _list_wrappers(args: Any, kwargs: Any) -> list[torch.Tensor]:
    tensors = list_tensors([*args, *kwargs.values()])
    return list(filter(is_wrapper, tensors))


def place_parts(
    recorder: "Recorder", wrappers: Iterable[torch.Tensor], has_moved: bool = False
) -> None:
    """A part that is not known is where its wrapper is.

    A simulated move leaves a wrapper some of the tensors that it held before.
    """
    tensors = recorder.tensors
    for wrapper in wrappers:
        side = tensors.get_value(wrapper, recorder.default).side
        for part in list_parts(wrapper):
            own = tensors.get_value(part, side).side
            if has_moved and own.is_on_device != side.is_on_device:
                tensors.get_argument(part, side)


def run_subclass_call(
    recorder: "Recorder", func: Any, kinds: Any, args: Any, kwargs: Any
) -> Any:
    """The subclass goes first. It then makes the call again, or others in its place."""
    with unwatched():
        place_parts(recorder, _list_wrappers(args, kwargs))
    with recorder.calls, hidden_gpu():
        return kinds[0].__torch_function__(func, kinds, args, kwargs)


def _run_subclass_kernel(
    recorder: "Recorder", func: Any, args: Any, kwargs: Any
) -> Any:
    wrappers = _list_wrappers(args, kwargs)
    place_parts(recorder, wrappers)
    # A `DTensor` compares the devices of its parts with that of its mesh.
    gpu = nullcontext() if is_distributed(wrappers[0]) else hidden_gpu()
    # A `device` is the simulation's. The call around the kernel accounts for the move.
    side = recorder.tensors.get_value(wrappers[0], recorder.default).side
    is_simulated = "device" in kwargs and recorder.devices.simulates
    meaning = replaced(selected, "unknown_cpu", side if is_simulated else None)
    with recorder.in_body(), gpu, meaning:
        return recorder.kernels.run_in_subclass(func, args, kwargs)


def _run_control_flow(recorder: "Recorder", func: Any, args: Any, kwargs: Any) -> Any:
    stack = recorder.capture()

    def run(body: Any, *operands: Any) -> Any:
        with recorder.in_body():
            result = body(*operands)
        if func.name() == "while_loop" and body is args[0]:
            recorder.note_call("control_flow.while_loop", result, stack=stack)
        return result

    if func.name() == "cond":
        recorder.note_call("control_flow.cond", args[0], stack=stack)
    return func(*[functools.partial(run, x) if callable(x) else x for x in args])


def _draw_shard(recorder: "Recorder", func: Any, args: Any, kwargs: Any) -> Any:
    """It runs an op between two offsets of a generator, which the CPU's lacks."""
    if not recorder.devices.simulates:
        return func(*args, **kwargs)
    with recorder.in_body():
        return args[2](*args[3:], **kwargs)


def find_runner(func: Any, args: Any, kwargs: Any) -> _Runner | None:
    if isinstance(func, HigherOrderOperator):
        if func.name() == "run_dtensor_rng_op":
            return _draw_shard
        return _run_control_flow if func.name() in CONTROL_FLOW else None
    if custom.is_custom(func):
        return custom.run_body
    wrappers = _list_wrappers(args, kwargs)
    if not wrappers:
        return None
    # A rule judges a read whole, unless other ranks take part in it.
    is_shared = is_distributed(wrappers[0]) and func is not _READ_NUMBER
    return _run_subclass_kernel if is_shared or not hollow.may_read(func) else None
