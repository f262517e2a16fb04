"""The dispatch mode through which ops reach their listeners."""

import functools
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import torch
from torch._C._dynamo import eval_frame
from torch._ops import HigherOrderOperator, OpOverload
from torch.utils._python_dispatch import TorchDispatchMode

from .. import _call_events, _tensor_uses
from .._dispatch_keys import prepare_keys, run_with_callers_keys
from .._nodes import CONTROL_FLOW

_Function = TypeVar("_Function", bound=Callable[..., Any])
#: Its kernel multiplies matrices. `pinverse`, which ends autocast, runs hidden.
_HEED_AUTOCAST = {id(torch.ops.aten.linalg_pinv.atol_rtol_tensor)}
_NUMBERS = {bool: torch.bool, int: torch.int64, float: torch.float64}
_FAKE = torch._C._TorchDispatchModeKey.FAKE


def uncompiled(function: _Function) -> _Function:
    """Keeps `torch.compile` out of a function, with no import and no wrapper."""
    skip = eval_frame._FrameAction.SKIP
    strategy = eval_frame._FrameExecStrategy(skip, skip)
    eval_frame.set_code_exec_strategy(function.__code__, strategy)
    function._torchdynamo_disable = True  # type: ignore[attr-defined]
    return function


uncompiled(_call_events.see_call)
uncompiled(_tensor_uses.note_use)
# The tracing of a module's call still has to get through this one.
del uncompiled(_tensor_uses.Noticed.__get__)._torchdynamo_disable  # type: ignore[attr-defined]


def _restore_tensors(function: Any, args: Any) -> Any:
    """A mode gets TorchScript's constants as numbers, which few ops take back."""
    schema = getattr(function, "_schema", None)
    takes_numbers = torch._C._should_allow_numbers_as_tensors
    if schema is None or takes_numbers(schema.name.partition("::")[2]):
        return args
    return [
        torch.tensor(x, dtype=_NUMBERS[type(x)], device="cpu")
        if type(x) in _NUMBERS and isinstance(argument.type, torch.TensorType)
        else x
        for x, argument in zip(args, schema.arguments, strict=False)
    ]


class Deaf:
    @staticmethod
    def run_op(function: Any, args: Any, kwargs: Any, caller: Any) -> Any:
        return function(*args, **kwargs)


class Mode(TorchDispatchMode):
    supports_higher_order_operators = True

    def __init__(self, listener: Any) -> None:
        super().__init__()
        self.listener = listener

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # That would import it, which takes seconds.

    @classmethod
    def ignore_compile_internals(cls) -> bool:
        return True  # Otherwise compiled functions would run eagerly.

    def _follow_bodies(self, func: Any, args: Any) -> Any:
        @uncompiled
        def run(body: Any, *operands: Any) -> Any:
            torch._C._push_on_torch_dispatch_stack(self)
            try:
                return body(*operands)
            finally:
                torch._C._pop_torch_dispatch_stack(None)

        if func.name() not in CONTROL_FLOW:
            return args
        return [functools.partial(run, x) if callable(x) else x for x in args]

    @uncompiled
    def __torch_dispatch__(
        self, func: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        # A subclass, such as DTensor, comes back with the ops that it is made of.
        for kind in types:
            if kind.__torch_dispatch__ is not torch._C._disabled_torch_dispatch_impl:
                is_tracing = torch._C._get_dispatch_mode(_FAKE) is not None
                return func(*args, **kwargs or {}) if is_tracing else NotImplemented
        if args and type(args[0]) in _NUMBERS:
            args = _restore_tensors(func, args)
        elif type(func) is not OpOverload and isinstance(func, HigherOrderOperator):
            args = self._follow_bodies(func, args)
            # Their results are those of a body, whose ops are to blame.
            if func.name() in ("cond", "while_loop"):
                return func(*args, **kwargs or {})
        caller = sys._getframe().f_back
        if prepare_keys(func) or id(func) in _HEED_AUTOCAST:
            run = self.listener.run_op
            return run_with_callers_keys(
                func, functools.partial(run, func, args, kwargs or {}, caller)
            )
        return self.listener.run_op(func, args, kwargs or {}, caller)


def list_modes() -> list[Any]:
    count = torch._C._len_torch_dispatch_stack()
    return [torch._C._get_dispatch_stack_at(index) for index in range(count)]


def find_listeners() -> list[Any]:
    """Returns those of this thread. A backward pass inherits its caller's.

    A subclass of the mode only hears ops, and so is left out.
    """
    return [mode.listener for mode in list_modes() if type(mode) is Mode]


def replace_modes(modes: list[Any]) -> None:
    for _ in range(torch._C._len_torch_dispatch_stack()):
        torch._C._pop_torch_dispatch_stack(None)
    for mode in modes:
        torch._C._push_on_torch_dispatch_stack(mode)


def hide() -> tuple[list[Any], Callable[[], None]]:
    """Returns this thread's listeners, and the call that lets them hear again."""
    modes = list_modes()
    listeners = [mode.listener for mode in modes if type(mode) is Mode]
    if not listeners:
        return [], lambda: None
    replace_modes([mode for mode in modes if type(mode) is not Mode])
    return listeners, functools.partial(replace_modes, modes)


@contextmanager
def hidden() -> Iterator[list[Any]]:
    """Yields this thread's listeners, which hear nothing during the block."""
    listeners, show = hide()
    try:
        yield listeners
    finally:
        show()


@contextmanager
def looking() -> Iterator[list[Any]]:
    """The same for Sonde's own ops, which autograd and `torch.func` must not see."""
    # Entering `no_grad` would count as this thread's work with tensors.
    with (
        hidden() as listeners,
        torch.set_grad_enabled(False),
        torch._C._DisableFuncTorch(),
    ):
        yield listeners
