"""The two levels at which PyTorch shows its calls."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import get_ident
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from torch.utils import _python_dispatch as dispatch
from torch.utils._python_dispatch import TorchDispatchMode

from ..._dispatch_keys import prepare_keys, run_with_callers_keys
from .tensors import unwatched

_ONLY_MODES = torch._C._TorchFunctionState.SUBCLASSES_DISABLED
_Handler = Callable[[Any, tuple[Any, ...], dict[str, Any]], Any]


@contextmanager
def _uncovered(
    mode: object, stack: list[Any], pop: Callable[[], Any], push: Callable[[Any], None]
) -> Iterator[None]:
    """A mode that a fixture has entered outlasts the recording around that."""
    count = stack[::-1].index(mode) if mode in stack else 0
    above = [pop() for _ in range(count)]
    yield
    for other in reversed(above):
        push(other)


class CallMode(TorchFunctionMode):
    def __init__(self, handle: Callable[[Any, Any, Any, dict[str, Any]], Any]) -> None:
        self._handle = handle

    def __torch_function__(
        self, func: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        return self._handle(func, types, args, kwargs or {})

    def __exit__(self, *error: Any) -> None:
        stack = torch.overrides._get_current_function_mode_stack()
        with _uncovered(
            self, stack, torch.overrides._pop_mode, torch.overrides._push_mode
        ):
            super().__exit__(*error)

    def is_on(self) -> bool:
        """A mode is off inside the call that it handles."""
        return torch._C._is_torch_function_mode_enabled() and (
            self in torch.overrides._get_current_function_mode_stack()
        )


class KernelMode(TorchDispatchMode):
    supports_higher_order_operators = True

    def __init__(self, handle: _Handler) -> None:
        super().__init__()
        self._handle = handle
        #: By thread, the kernel that is on its way to a tensor subclass.
        self._handing_on: dict[int, Any] = {}

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # That would import it, which takes seconds.

    def __torch_dispatch__(
        self, func: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if self._handing_on and self._handing_on.get(get_ident()) is func:
            self._handing_on[get_ident()] = None
            torch._C._set_torch_function_state(_ONLY_MODES)
            return NotImplemented
        run = functools.partial(self._handle, func, args, kwargs or {})
        with unwatched():
            return run_with_callers_keys(func, run) if prepare_keys(func) else run()

    def run_in_subclass(self, func: Any, args: Any, kwargs: Any) -> Any:
        """Both modes skip this kernel, and see the calls that the subclass makes.

        Only PyTorch can find that code, which for `DTensor` starts in C++.
        """
        # On the way, C++ may ask the subclass for its sizes, which is a kernel too.
        earlier = self._handing_on.get(get_ident())
        self._handing_on[get_ident()] = func
        try:
            # Autograd's `detach` comes to a mode with its keys still on.
            with unwatched(), torch._C._AutoDispatchBelowADInplaceOrView():
                return func(*args, **kwargs)
        finally:
            self._handing_on[get_ident()] = earlier

    def __exit__(self, *error: Any) -> None:
        stack = dispatch._get_current_dispatch_mode_stack()
        with _uncovered(self, stack, dispatch._pop_mode, dispatch._push_mode):
            super().__exit__(*error)

    def hide(self) -> bool:
        """Returns false if it is off, or under another mode and so stays on."""
        count = torch._C._len_torch_dispatch_stack()
        if count == 0 or torch._C._get_dispatch_stack_at(count - 1) is not self:
            return False
        torch._C._pop_torch_dispatch_stack(None)
        return True

    def show(self) -> None:
        torch._C._push_on_torch_dispatch_stack(self)

    @contextmanager
    def hidden(self) -> Iterator[None]:
        was_on = self.hide()
        try:
            yield
        finally:
            if was_on:
                self.show()

    @contextmanager
    def shown(self) -> Iterator[None]:
        is_on = self in dispatch._get_current_dispatch_mode_stack()
        if not is_on:
            self.show()
        try:
            yield
        finally:
            if not is_on:
                self.hide()
