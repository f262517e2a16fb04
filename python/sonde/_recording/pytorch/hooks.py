"""What has to change in PyTorch while any thread records. All of it is undone."""

import functools
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from typing import Any
from weakref import WeakSet

import torch
from torch._subclasses.fake_tensor import FakeTensor
from torch.nn.modules.module import register_module_forward_pre_hook
from torch.optim.optimizer import (
    register_optimizer_step_post_hook,
    register_optimizer_step_pre_hook,
)
from torch.utils._pytree import tree_leaves
from torch.utils.data._utils.pin_memory import pin_memory
from torch.utils.data.dataloader import _BaseDataLoaderIter

from ... import _tensor_uses
from ..._patching import SharedPatches, replaced, replaced_in_c_type, when_imported
from . import disabling, extensions, fakes, torchscript
from .answers import Question, get_device
from .hollow import is_hollow
from .recorder import Recorder, find_recorder
from .tensors import unwatched

_Function = Callable[..., Any]
#: A call of these is named on a thread that is not recorded.
_USES = "_engine_run_backward", "_reduce_ex_internal", "synchronize", "empty_cache"


#: Their batches are pinned as a check takes them.
_pinning_iterators: WeakSet[object] = WeakSet()


def if_recorded(original: _Function, recorded: _Function) -> _Function:
    """`recorded` takes the recorder and `original` before the call's arguments."""

    @functools.wraps(original, updated=())
    def chosen(*args: Any, **kwargs: Any) -> Any:
        if recorder := find_recorder():
            return recorded(recorder, original, *args, **kwargs)
        if getattr(original, "__name__", None) in _USES:
            _tensor_uses.note_use(original.__name__)
        return original(*args, **kwargs)

    return chosen


def wrap(undo: ExitStack, owner: object, name: str, recorded: _Function) -> None:
    chosen = if_recorded(getattr(owner, name), recorded)
    undo.enter_context(replaced(owner, name, chosen))


def _keep_on_host(recorder: Recorder, items: Iterable[object]) -> None:
    for item in items:
        if isinstance(item, torch.Tensor):
            with unwatched():
                is_computed = item.requires_grad
            if not is_computed:
                recorder.tensors.keep_on_host(item)


def _see_module(module: torch.nn.Module, args: object) -> None:
    recorder = find_recorder()
    if recorder is None or recorder.backward:
        return
    recorder.thread.recording.begin_step()
    # A module that runs again starts the next step, as in decoding.
    if id(module) in recorder.modules:
        recorder.trace.round += 1
        recorder.modules.clear()
    recorder.modules.add(id(module))
    if not recorder.thread.recording.is_script:
        # Moving a module moves its parameters and buffers, and no other attribute.
        _keep_on_host(recorder, vars(module).values())


def _identify(optimizer: Any) -> int:
    """A loop may make a new optimizer for the same parameters at each step."""
    parameters = (x for group in optimizer.param_groups for x in group["params"])
    return id(next(parameters, optimizer))


def _make_optimizer(
    recorder: Recorder, make: _Function, optimizer: Any, *args: Any, **kwargs: Any
) -> None:
    make(optimizer, *args, **kwargs)
    recorder.thread.recording.steps.setdefault(_identify(optimizer), 0)


def _see_optimizer(optimizer: Any, args: object, kwargs: object) -> None:
    """An optimizer keeps its counters on the host, unless it is told not to."""
    recorder = find_recorder()
    if recorder is None:
        return
    recorder.thread.recording.begin_step(_identify(optimizer))
    if recorder.thread.recording.is_script:
        return
    for group in optimizer.param_groups:
        counts_on_host = not (group.get("capturable") or group.get("fused"))
        for parameter in group["params"]:
            for name, item in optimizer.state.get(parameter, {}).items():
                if counts_on_host and name in ("step", "mu_product"):
                    _keep_on_host(recorder, [item])
                elif isinstance(item, torch.Tensor):
                    with unwatched():
                        recorder.tensors.get_value(item, recorder.trace.sides.moved)


def _count_step(optimizer: Any, args: object, kwargs: object) -> None:
    if recorder := find_recorder():
        recorder.thread.recording.steps[_identify(optimizer)] += 1
        recorder.trace.round += not recorder.modules


def _run_backward(
    recorder: Recorder, engine: _Function, roots: Any, *args: Any, **kwargs: Any
) -> Any:
    return recorder.passes.run(lambda: engine(roots, *args, **kwargs), roots)


def _has_torch_function(recorder: Recorder, test: _Function, args: Any) -> bool:
    """Attention leaves its fast path under a mode, and then gives other results."""
    plain = torch.Tensor, torch.nn.Parameter
    return any(type(x) not in plain and hasattr(x, "__torch_function__") for x in args)


def _move_module(
    recorder: Recorder, apply: _Function, *args: Any, **kwargs: Any
) -> Any:
    """All the parameters move from one place, and that is no loop."""
    if recorder.fixed_stack:
        return apply(*args, **kwargs)
    recorder.fixed_stack = recorder.capture()
    try:
        with recorder.thread.one_moment():
            return apply(*args, **kwargs)
    finally:
        recorder.fixed_stack = None


def _wait(
    name: str, recorder: Recorder, wait: _Function, *args: Any, **kw: Any
) -> None:
    recorder.note_call(name)
    if not recorder.devices.simulates:
        wait(*args, **kw)


def _wait_in_c(recorder: Recorder, wait: _Function, waited: Any) -> None:
    """`torch.Stream` and `torch.Event` are of any device."""
    if waited.device.type == "cpu":
        wait(waited)
    else:
        _wait(f"torch.{wait.__qualname__}", recorder, wait, waited)


def _get_state(recorder: Recorder, get: _Function, generator: Any) -> Any:
    """That of a GPU's generator is on the host too."""
    state = get(generator)
    recorder.tensors.keep_on_host(state)
    return state


def _save(recorder: Recorder, reduce: _Function, tensor: Any, *args: Any) -> Any:
    recorder.note_call("torch.Tensor.__reduce_ex__", tensor)
    with unwatched():
        return reduce(tensor, *args)


def _start_loading(
    recorder: Recorder, start: _Function, iterator: Any, loader: object
) -> None:
    """An iterator, and its thread for pinning, may outlive the simulated GPU."""
    start(iterator, loader)
    if recorder.devices.simulates and iterator._pin_memory:
        iterator._pin_memory = False
        _pinning_iterators.add(iterator)


def _load_batch(recorder: Recorder, load: _Function, iterator: object) -> Any:
    """A dataset stays on the host, though its tensors are from before the run."""
    with replaced(recorder, "default", recorder.trace.sides.host):
        batch = load(iterator)
        if iterator in _pinning_iterators:
            batch = pin_memory(batch)
    for item in tree_leaves(dict(batch) if isinstance(batch, Mapping) else batch):
        if isinstance(item, torch.Tensor):
            recorder.tensors.keep_on_host(item)
    return batch


def _take_branch(
    recorder: Recorder,
    cond: _Function,
    pred: Any,
    true_fn: Any,
    false_fn: Any,
    operands: Any = (),
) -> Any:
    """Without `torch.compile`, PyTorch cannot differentiate a `cond`."""
    if not isinstance(pred, torch.Tensor) or is_hollow(pred):
        return cond(pred, true_fn, false_fn, operands)
    recorder.note_call("control_flow.cond", pred)
    with unwatched(), recorder.kernels.hidden():
        branch = true_fn if pred else false_fn
    return branch(*operands)


def _share(recorder: Recorder, share: _Function, source: Any, **kwargs: Any) -> Any:
    """DLPack gives the same elements another storage."""
    result = share(source, **kwargs)
    if isinstance(source, torch.Tensor) and not kwargs.get("device"):
        with unwatched():
            value = recorder.tensors.get_value(source, recorder.default)
            recorder.tensors.bind(result, value)
    return result


def _push_saving(
    recorder: Recorder, push: _Function, pack: _Function, unpack: Any
) -> None:
    """Autograd packs a saved tensor inside the call that saves it."""

    def recorded_pack(tensor: torch.Tensor) -> Any:
        with recorder.in_hook():
            return pack(tensor)

    push(recorded_pack, unpack)


def _swap(recorder: Recorder, swap: _Function, first: Any, second: Any) -> None:
    """PyTorch swaps no tensor to which a weak reference leads."""
    tensors = recorder.tensors
    with unwatched():
        values = tensors.get_value(first), tensors.get_value(second)
        tensors.forget(first)
        tensors.forget(second)
        swap(first, second)
        tensors.bind(first, values[1])
        tensors.bind(second, values[0])


def _group(recorder: Recorder, group: _Function, lists: Any, *args: Any) -> Any:
    """Optimizers group their tensors by device in C++, which sees only the CPU."""
    with unwatched():
        groups: dict[Any, Any] = {}
        for (device, dtype), (members, indices) in group(lists, *args).items():
            for position, first in enumerate(members[0]):
                side = recorder.tensors.get_value(first, recorder.default).side
                key = recorder.devices.answer(side, device), dtype
                parts, places = groups.setdefault(key, ([[] for _ in members], []))
                for part, tensors in zip(parts, members, strict=True):
                    part += tensors[position : position + 1]
                places += indices[position : position + 1]
        return groups


def _get_fake_device(recorder: Recorder, get: _Function, tensor: Any) -> Any:
    """A fake tensor has a `device` of its own, which no mode sees."""
    if not recorder.calls.is_on():
        return get(tensor)
    with unwatched():
        return get_device(Question(recorder, get, (tensor,), {}, sys._getframe(2)))


def _make_wrapper(recorder: Recorder, make: _Function, *args: Any, **kw: Any) -> Any:
    """No mode sees the device that a tensor subclass gives its instance."""
    if kw.get("device") is None or not recorder.calls.is_on():
        return make(*args, **kw)
    with unwatched():
        destination = recorder.devices.resolve(kw["device"], None)
        wrapper = make(*args, **kw | {"device": destination.real})
        if destination.side.index is not None:
            recorder.tensors.get_argument(wrapper, destination.side)
    return wrapper


def _install(undo: ExitStack) -> None:
    wrap(undo, torch.autograd, "_engine_run_backward", _run_backward)
    wrap(undo, torch.overrides, "has_torch_function", _has_torch_function)
    wrap(undo, torch.nn.Module, "_apply", _move_module)
    wrap(undo, torch.Tensor, "_reduce_ex_internal", _save)
    wrap(undo, _BaseDataLoaderIter, "__init__", _start_loading)
    wrap(undo, _BaseDataLoaderIter, "__next__", _load_batch)
    wrap(undo, torch._C._autograd, "_push_saved_tensors_default_hooks", _push_saving)
    wrap(undo, torch.optim.Optimizer, "__init__", _make_optimizer)
    wrap(undo, torch._C.ScriptFunction, "__call__", torchscript.run)
    wrap(undo, torch._C.ScriptMethod, "__call__", torchscript.run)
    wrap(undo, torch, "cond", _take_branch)
    wrap(undo, torch, "from_dlpack", _share)
    wrap(undo, torch.utils.dlpack, "from_dlpack", _share)
    wrap(undo, torch.utils, "swap_tensors", _swap)
    wrap(undo, torch._C, "_group_tensors_by_device_and_dtype", _group)
    make = staticmethod(if_recorded(torch.Tensor._make_wrapper_subclass, _make_wrapper))
    undo.enter_context(replaced(torch.Tensor, "_make_wrapper_subclass", make))
    device = vars(FakeTensor)["device"]
    answered = device.getter(if_recorded(device.fget, _get_fake_device))
    undo.enter_context(replaced(FakeTensor, "device", answered))
    for name, owner in (
        ("torch.accelerator.synchronize", torch.accelerator),
        ("torch.cuda.synchronize", torch.cuda),
        ("torch.cuda.Stream.synchronize", torch.cuda.Stream),
        ("torch.cuda.Event.synchronize", torch.cuda.Event),
    ):
        wrap(undo, owner, "synchronize", functools.partial(_wait, name))
    for kind in torch._C.Stream, torch._C.Event:
        wait = if_recorded(kind.synchronize, _wait_in_c)
        undo.enter_context(replaced_in_c_type(kind, "synchronize", wait))
    get = if_recorded(torch._C.Generator.get_state, _get_state)
    undo.enter_context(replaced_in_c_type(torch._C.Generator, "get_state", get))
    for module in torch.cuda, torch.cuda.memory, torch.accelerator:
        wrap(undo, module, "empty_cache", functools.partial(_wait, "cuda.empty_cache"))
    disabling.install(undo)
    extensions.install(undo)
    fakes.install(undo)
    undo.enter_context(register_module_forward_pre_hook(_see_module))
    undo.enter_context(register_optimizer_step_pre_hook(_see_optimizer))
    undo.enter_context(register_optimizer_step_post_hook(_count_step))

    stances = undo.enter_context(ExitStack())

    def run_eagerly() -> None:
        stances.enter_context(torch.compiler.set_stance("force_eager"))

    undo.enter_context(when_imported("torch._dynamo", run_eagerly))


patches = SharedPatches(_install)
