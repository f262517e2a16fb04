"""Runs two callables from the same start, and compares the runs."""

import gc
import inspect
import random
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from ._diff import Diff, Folder, list_arguments
from ._watch import watch

_FRAMEWORKS = {"torch": "torch", "jax": "jax", "jaxlib": "jax", "flax": "jax"}


def _find_framework(function: Any) -> str | None:
    """Returns the one framework that a callable is made of or uses, if it has one."""
    used: list[Any] = list(type(function).__mro__)
    if inspect.isfunction(function):
        known = inspect.getclosurevars(function)
        used += [*known.globals.values(), *known.nonlocals.values()]
    homes = (
        x.__name__ if isinstance(x, ModuleType) else getattr(x, "__module__", None)
        for x in used
    )
    found = {_FRAMEWORKS.get(str(home).partition(".")[0]) for home in homes} - {None}
    return found.pop() if len(found) == 1 else None


def _copy_array(item: Any, framework: str | None) -> Any:
    torch, jax = sys.modules.get("torch"), sys.modules.get("jax")
    if torch and isinstance(item, torch.Tensor):
        copy = item.detach().clone()
        if jax and framework == "jax":
            return jax.numpy.from_dlpack(copy.contiguous())
        return copy.requires_grad_(item.requires_grad)
    if jax and isinstance(item, jax.Array):
        copy = jax.numpy.copy(item)
        return torch.from_dlpack(copy) if torch and framework == "torch" else copy
    numpy = sys.modules.get("numpy")
    return item.copy() if numpy and isinstance(item, numpy.ndarray) else item


def _copy_inputs(item: Any, framework: str | None, copies: dict[int, Any]) -> Any:
    """A callable may write to its inputs, or donate them."""
    if type(item) in (list, tuple):
        return type(item)(_copy_inputs(x, framework, copies) for x in item)
    if type(item) is dict:
        return {key: _copy_inputs(x, framework, copies) for key, x in item.items()}
    if id(item) not in copies:
        copies[id(item)] = _copy_array(item, framework)
    return copies[id(item)]


def _keep_torch_state(torch: Any, undo: ExitStack) -> None:
    """Two callables often share a model, whose gradients and buffers would add up."""
    undo.enter_context(torch.random.fork_rng())
    # Inductor draws other numbers than eager PyTorch, unless it is told not to.
    if config := sys.modules.get("torch._inductor.config"):
        undo.enter_context(config.patch(fallback_random=True))
    for item in gc.get_objects():
        if type(item) is torch.nn.Parameter and item.is_leaf:
            undo.callback(setattr, item, "grad", item.grad)
            item.grad = None
        elif issubclass(type(item), torch.nn.Module) and "_buffers" in vars(item):
            for buffer in item.buffers(recurse=False):
                if type(buffer) is torch.Tensor and not buffer.is_inference():
                    undo.callback(buffer.data.copy_, buffer.detach().clone())


@contextmanager
def _keeping_state() -> Iterator[None]:
    with ExitStack() as undo:
        undo.callback(random.setstate, random.getstate())
        if numpy := sys.modules.get("numpy"):
            undo.callback(numpy.random.set_state, numpy.random.get_state())
        if torch := sys.modules.get("torch"):
            _keep_torch_state(torch, undo)
        yield


def compare(
    reference: Callable[..., Any],
    candidate: Callable[..., Any],
    *inputs: Any,
    candidate_inputs: Sequence[Any] | None = None,
    run: Folder | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    tolerance: str | Iterable[str] = (),
) -> Diff:
    """Calls both on copies of `inputs`, from one random state, and returns the diff.

    Tensors become JAX arrays for a function that uses only JAX, and the other way
    round. Gradients are compared if the callables compute them.

    Args:
        candidate_inputs: What the candidate gets instead.
        run: A folder to keep the runs in, as `reference` and `candidate`. By
            default they are deleted with the diff.
        rtol, atol, tolerance: As the flags of `sonde diff`.
    """
    owner = None
    if run is None:
        owner = tempfile.TemporaryDirectory(prefix="sonde-")
        run = owner.name
    Path(run).mkdir(parents=True, exist_ok=True)
    # Both runs together leave a third of the disk free.
    room = shutil.disk_usage(run).free // 3
    folders = Path(run, "reference"), Path(run, "candidate")
    others = inputs if candidate_inputs is None else tuple(candidate_inputs)
    for function, given, folder in zip(
        (reference, candidate), (inputs, others), folders, strict=True
    ):
        copies = _copy_inputs(given, _find_framework(function), {})
        with _keeping_state():
            options: Any = dict(probes=["dump"], run=folder, dump_bytes=room, level=1)
            watch(function, **options)(*copies)
    return Diff(list_arguments(*folders, rtol, atol, tolerance), owner)
