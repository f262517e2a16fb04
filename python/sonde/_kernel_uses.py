"""Notices some kernels of PyTorch on any thread, however Python has called them."""

import functools
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch._C import DispatchKey

from ._patching import SharedPatches
from ._tensor_uses import note_use
from ._wrapped_numbers import restore_tensors

#: Each thread has it on, and only an op that makes a tensor has a kernel for it.
_KEY = DispatchKey.BackendSelect
_COMPOSITE = DispatchKey.CompositeImplicitAutograd


def _note_kernel(function: Any) -> None:
    # The threads of a kernel have no Python of their own.
    if sys._getframe(1).f_back:
        note_use(function._opname)


def _run_next(function: Any, keys: Any, /, *args: Any, **kwargs: Any) -> Any:
    _note_kernel(function)
    with torch._C.DisableTorchFunction():
        operands = restore_tensors(function, args)
    return function.redispatch(keys.remove(_KEY), *operands, **kwargs)


def _run_parts(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    _note_kernel(function)
    with torch._C.DisableTorchFunction():
        return function._op_dk(_COMPOSITE, *restore_tensors(function, args), **kwargs)


def _install(name: str, undo: ExitStack) -> None:
    packet, _, overload = name.removeprefix("aten::").partition(".")
    function = getattr(getattr(torch.ops.aten, packet), overload or "default")
    library = torch.library.Library("aten", "IMPL")
    undo.callback(library._destroy)
    if not any(map(function.has_kernel_for_dispatch_key, (_KEY, _COMPOSITE))):
        kernel = functools.partial(_run_next, function)
        library.impl(function, kernel, _KEY.name, with_keyset=True)
    # Other composite ops are noticed by their parts. This one may have none.
    elif packet == "to":
        for key in "AutogradCPU", "AutogradCUDA":
            library.impl(function, functools.partial(_run_parts, function), key)


@functools.cache
def _get_patches(name: str) -> SharedPatches:
    return SharedPatches(functools.partial(_install, name))


@functools.cache
def _list_kernels(pattern: str) -> list[str]:
    wanted = re.compile(rf"aten::({pattern})(\..*)?")
    names = filter(wanted.fullmatch, torch._C._dispatch_get_all_op_names())
    return list(filter(torch._C._dispatch_has_kernel, names))


@contextmanager
def noticing(pattern: str) -> Iterator[None]:
    """It slows those kernels, so it does nothing unless another thread is running."""
    with ExitStack() as undo:
        for name in _list_kernels(pattern) if len(sys._current_frames()) > 1 else ():
            undo.enter_context(_get_patches(name))
        yield
