"""The host-sync check."""

import functools
import inspect
import json
import os
import sys
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from types import TracebackType
from typing import Any, ParamSpec, Self, TypedDict, TypeVar, Unpack, overload

from . import _frontends
from ._syncs import (
    HostSync,
    HostSyncError,
    HostSyncWarning,
    describe,
    merge_repeats,
    read_sync,
)
from ._tools import run_tool

_Params = ParamSpec("_Params")
_Result = TypeVar("_Result")
_Path = str | os.PathLike[str]

_LEVELS = {"0": 0, "off": 0, "1": 1, "warn": 1, "2": 2, "error": 2}
# What `warnings` has shown for each file, so that its filters work as usual.
_shown: defaultdict[str, dict[Any, Any]] = defaultdict(dict)


class _Options(TypedDict, total=False):
    level: int | str | None
    save: _Path | None
    waivers: _Path | None
    rules: _Path | None
    on_host: Iterable[Any]


def _parse_level(level: int | str | None) -> int:
    name = "level"
    if level is None:
        name, level = "SONDE_LEVEL", os.environ.get("SONDE_LEVEL") or 1
    if str(level) not in _LEVELS:
        raise ValueError(f"{name} is {level!r}, and not one of {', '.join(_LEVELS)}")
    return _LEVELS[str(level)]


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
        self._level = _parse_level(level)
        self._save = save
        files = {"waivers": waivers, "rules": rules}
        self._flags = [f"--{k}={os.fspath(v)}" for k, v in files.items() if v]
        self._on_host = on_host
        self._stop = ExitStack()
        self._print: Callable[[], str] | None = None

    def __enter__(self) -> Self:
        if self._print:
            raise RuntimeError("this check is already recording")
        if self._level > 0:
            from ._recording import record

            self._print = self._stop.enter_context(record(self._on_host))
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._stop.close()
        print_recording, self._print = self._print, None
        if print_recording and error is None:
            self._analyze(print_recording(), is_recording=True)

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
            if self._print:  # A recursive call is part of the first.
                return function(*args, **kwargs)
            with self:
                return function(*args, **kwargs)

        return checked

    def _run(
        self, model: Any, args: tuple[Any, ...], kwargs: Mapping[str, Any]
    ) -> None:
        if self._level == 0:
            return
        if program := _frontends.print_jax(model, args, kwargs):
            self._analyze(program)
        elif traces := _frontends.print_thunder(model, args, kwargs):
            self._analyze(run_tool("sonde-translate", "--import-thunder", text=traces))
        else:
            with self:
                model(*args, **kwargs)

    def _analyze(self, program: str, is_recording: bool = False) -> None:
        if self._save:
            Path(self._save).write_text(program, encoding="utf-8")
        flags = list(self._flags)
        if torch := sys.modules.get("torch"):
            flags.append(f"--library-paths={torch.__path__[0]}{os.sep}")
        report = json.loads(
            run_tool("sonde", "check", "--format=json", *flags, "-", text=program)
        )
        gather = merge_repeats if is_recording else list
        self.syncs = gather(map(read_sync, report["syncs"]))
        self.waived = gather(map(read_sync, report["waived"]))
        if self._level == 2 and self.syncs:
            raise HostSyncError(self.syncs)
        for sync in self.syncs:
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
    model: object = ...,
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
    checker = Check(**options)
    if model is ...:
        return checker
    checker._run(model, inputs, kwargs or {})
    return checker.syncs
