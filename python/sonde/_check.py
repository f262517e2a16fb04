"""The host-sync check."""

import functools
import inspect
import json
import os
import sys
import threading
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from types import TracebackType
from typing import Any, ParamSpec, Self, TypedDict, TypeVar, Unpack, overload

from . import _frontends
from ._levels import parse_level
from ._syncs import (
    HostSync,
    HostSyncError,
    HostSyncWarning,
    describe,
    merge_repeats,
    read_sync,
)
from ._tools import ToolError, run_tool
from ._waivers import find_reason

_Params = ParamSpec("_Params")
_Result = TypeVar("_Result")
_Path = str | os.PathLike[str]

# What `warnings` has shown for each file, so that its filters work as usual.
_shown: defaultdict[str, dict[Any, Any]] = defaultdict(dict)


class _Options(TypedDict, total=False):
    level: int | str | None
    save: _Path | None
    waivers: _Path | None
    rules: _Path | None
    on_host: Iterable[Any]


class _Open(threading.local):
    """The recording that a check has open on this thread."""

    def __init__(self) -> None:
        self.stop = ExitStack()
        self.print: Callable[[], str] | None = None


class Check:
    """Checks what PyTorch runs in a `with` block, or in a decorated function.

    `syncs` and `waived` hold the findings of the last block or call.
    """

    def __init__(
        self,
        *,
        level: int | str | None = None,
        save: _Path | None = None,
        waivers: _Path | None = None,
        rules: _Path | None = None,
        on_host: Iterable[Any] = (),
    ) -> None:
        self.syncs: list[HostSync] = []
        self.waived: list[HostSync] = []
        self._level = parse_level(level)
        self._save = save
        files = {"waivers": waivers, "rules": rules}
        for role, file in files.items():
            if save and file and Path(save).resolve() == Path(file).resolve():
                raise ValueError(f"save would replace the {role}, '{os.fspath(file)}'")
        self._flags = [f"--{k}={os.fspath(v)}" for k, v in files.items() if v]
        # A tensor is iterable too, but its rows are not what was meant.
        self._on_host = [on_host] if hasattr(on_host, "shape") else list(on_host)
        self._open = _Open()

    def __enter__(self) -> Self:
        if self._open.print:
            raise RuntimeError("this check is already recording")
        self.syncs, self.waived = [], []
        if self._level > 0:
            from ._recording import record

            self._open.print = self._open.stop.enter_context(record(self._on_host))
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._open.stop.close()
        print_recording, self._open.print = self._open.print, None
        if print_recording and error is None:
            program = print_recording()
            if "jax" in sys.modules and "trace.symbol" not in program:
                advice = "pass a JAX function to sonde.check, as a block cannot see it"
                warnings.warn(f"no PyTorch ran; {advice}", RuntimeWarning, stacklevel=2)
            self._analyze(program, is_recording=True)

    def __call__(
        self, function: Callable[_Params, _Result]
    ) -> Callable[_Params, _Result]:
        if (
            inspect.isgeneratorfunction(function)
            or inspect.iscoroutinefunction(function)
            or inspect.isasyncgenfunction(function)
        ):
            raise TypeError("the function runs after it returns; use `with` around it")

        @functools.wraps(function)
        def checked(*args: _Params.args, **kwargs: _Params.kwargs) -> _Result:
            # A recursive call is part of the first.
            if self._open.print or self._check_compiled(function, args, kwargs):
                return function(*args, **kwargs)
            with self:
                return function(*args, **kwargs)

        return checked

    def _check_compiled(
        self, model: Any, args: tuple[Any, ...], kwargs: Mapping[str, Any]
    ) -> bool:
        """Returns false if the model has to be recorded."""
        if self._level == 0:
            return True
        if program := _frontends.print_jax(model, args, kwargs):
            self._analyze(program)
        elif program := _frontends.print_thunder(model, args, kwargs):
            self._analyze(run_tool("translate", "--import-thunder", text=program))
        return bool(program)

    def _analyze(self, program: str, is_recording: bool = False) -> None:
        if self._save:
            printing = "--allow-unregistered-dialect", "--mlir-print-debuginfo"
            run_tool(
                "opt", *printing, f"-o={Path(self._save).absolute()}", text=program
            )
        flags = list(self._flags)
        if torch := sys.modules.get("torch"):
            flags.append(f"--library-paths={torch.__path__[0]}{os.sep}")
        report = json.loads(
            run_tool("check", "--format=json", *flags, "-", text=program)
        )
        for gap in report["not_judged"]:
            if self._level == 2:
                raise ToolError(gap["text"])
            warnings.warn(gap["text"], RuntimeWarning, stacklevel=3)
        found = [read_sync(sync) for sync in report["syncs"] + report["waived"]]
        if is_recording:
            found = merge_repeats(found)
        else:
            found = [replace(s, reason=s.reason or find_reason(s)) for s in found]
        self.syncs = syncs = [sync for sync in found if not sync.reason]
        self.waived = [sync for sync in found if sync.reason]
        if self._level == 2 and syncs:
            raise HostSyncError(syncs)
        for sync in syncs:
            file = sync.file or "<unknown>"
            warning = HostSyncWarning(describe(sync))
            warnings.warn_explicit(
                warning, HostSyncWarning, file, sync.line or 0, registry=_shown[file]
            )


@overload
def check(**options: Unpack[_Options]) -> Check: ...


@overload
def check(
    model: object,
    *inputs: Any,
    kwargs: Mapping[str, Any] | None = None,
    **options: Unpack[_Options],
) -> list[HostSync]: ...


def check(
    model: Any = ...,
    *inputs: Any,
    kwargs: Mapping[str, Any] | None = None,
    **options: Unpack[_Options],
) -> Check | list[HostSync]:
    """Returns the places where `model(*inputs, **kwargs)` waits for the device.

    A PyTorch module or function runs once, with its usual effects, and is checked
    as if it and its inputs were on a GPU. Only the path that ran is covered. A
    function that JAX or Thunder has compiled is checked without being run.
    With no model, this returns a context manager that is also a decorator.

    Args:
        level: 0 does nothing, 1 warns, and 2 raises `HostSyncError`. By default
            it is `$SONDE_LEVEL`, or else 1.
        save: A file for the IR that is checked.
        waivers: A file that lists intended syncs.
        rules: A file that describes further ops.
        on_host: Tensors from before the run that stay on the host.
    """
    for name in options:
        if name not in _Options.__annotations__:
            advice = "give the model's keywords as kwargs="
            raise TypeError(f"'{name}' is no option; {advice}")
    checker = Check(**options)
    if model is ...:
        return checker
    if not checker._check_compiled(model, inputs, kwargs or {}):
        with checker:
            model(*inputs, **kwargs or {})
    return checker.syncs
