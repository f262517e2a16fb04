"""The functions of sonde-c/Run.h, which store and judge runs."""

import ctypes
import os
import weakref
from collections.abc import Sequence
from ctypes import (
    POINTER,
    c_bool,
    c_char_p,
    c_double,
    c_int,
    c_int64,
    c_size_t,
    c_uint64,
    c_void_p,
)
from pathlib import Path
from typing import Any

from ._tools import NATIVE, ToolError

HAS_NAN = 1
HAS_INFINITY = 2


class Summary(ctypes.Structure):
    _fields_ = (
        *((name, c_int64) for name in ("nans", "infinities", "zeros")),
        *((name, c_int64) for name in ("first_nan", "first_infinity")),
        *((name, c_double) for name in ("min", "max", "mean", "deviation")),
        ("is_rough", c_bool),
        ("has_hash", c_bool),
        ("hash", c_uint64),
    )


class SeenValue(ctypes.Structure):
    _fields_ = (
        ("element_type", c_char_p),
        ("rank", c_size_t),
        ("sizes", POINTER(c_int64)),
        ("summary", POINTER(Summary)),
        ("elements", c_void_p),
        ("strides", POINTER(c_int64)),
    )


#: By `HAS_NAN` and `HAS_INFINITY`, a summary that says nothing else.
ROUGH = [
    Summary(nans=flags & HAS_NAN, infinities=flags & HAS_INFINITY, is_rough=True)
    for flags in range(4)
]

_library = ctypes.CDLL(str(NATIVE / "lib" / "libsonde_run.so.1"))


def _declare(name: str, result: Any, *parameters: Any) -> Any:
    function = getattr(_library, f"sonde{name}")
    function.restype, function.argtypes = result, parameters
    return function


get_element_type = _declare("GetElementType", c_void_p, c_char_p)
find_specials = _declare("FindSpecials", c_int, c_void_p, c_void_p, c_int64)
find_specials_in = _declare("FindSpecialsIn", c_int, POINTER(SeenValue))
summarize = _declare("Summarize", c_bool, POINTER(SeenValue), POINTER(Summary))
_matches = _declare("Matches", c_int, c_char_p, c_char_p)
_create = _declare("RunCreate", c_void_p)
_destroy = _declare("RunDestroy", None, c_void_p)
_set_option = _declare("RunSetOption", c_char_p, c_void_p, c_char_p, c_char_p)
_open = _declare("RunOpen", c_char_p, c_void_p, c_char_p)
_get_folder = _declare("RunGetFolder", c_char_p, c_void_p)
_add_plan = _declare("RunAddPlan", c_char_p, c_void_p, c_char_p, POINTER(c_size_t))
_add_hit = _declare(
    "RunAddHit", c_char_p, c_void_p, c_size_t, c_size_t, c_void_p, c_size_t, c_char_p
)
_add_manifest = _declare(
    "RunAddManifest", c_char_p, c_void_p, c_char_p, POINTER(c_size_t)
)
_add_table = _declare(
    "RunAddTable", c_char_p, c_void_p, c_size_t, POINTER(SeenValue), c_void_p, c_void_p
)
_add_result = _declare("RunAddResult", c_char_p, c_void_p, c_char_p, POINTER(SeenValue))
_add_vanished_nan = _declare("RunAddVanishedNan", c_char_p, c_void_p)
_add_gap = _declare("RunAddGap", c_char_p, c_void_p, c_char_p)
_add_file = _declare("RunAddFile", c_char_p, c_void_p, c_char_p, c_char_p)
_set_step = _declare("RunSetStep", None, c_void_p, c_uint64)
_set_num_steps = _declare("RunSetNumSteps", None, c_void_p, c_uint64)
_can_dump = _declare("RunCanDump", c_bool, c_void_p)
_has_nan = _declare("RunHasNan", c_bool, c_void_p)
_pause = _declare("RunPause", c_char_p, c_void_p)
_interrupt = _declare("RunInterrupt", c_char_p, c_void_p)
_resume = _declare("RunResume", c_char_p, c_void_p)


def _encode(text: str) -> bytes:
    return text.replace("\0", "\ufffd").encode(errors="replace")


def _check(message: bytes | None, error: type[Exception] = ToolError) -> None:
    if message is not None:
        raise error(message.decode(errors="replace"))


def matches(patterns: str, name: str) -> bool:
    answer = _matches(_encode(patterns), _encode(name))
    if answer < 0:
        raise ValueError(f"a bracket or a brace is left open in {patterns!r}")
    return bool(answer)


def describe_value(
    element_type: str,
    sizes: Sequence[int],
    summary: Summary | None = None,
    elements: int | None = None,
    strides: Sequence[int] | None = None,
) -> SeenValue:
    """`elements` is an address, and the strides count bytes."""
    numbers = c_int64 * len(sizes)
    return SeenValue(
        element_type.encode(),
        len(sizes),
        numbers(*sizes),
        ctypes.pointer(summary) if summary else None,
        elements,
        numbers(*strides) if strides else None,
    )


class Run:
    """A run folder that this process writes. It can be read while it is paused."""

    def __init__(self, **options: str) -> None:
        self._handle = _create()
        #: Leaves the folder to others, as it is.
        self.release = weakref.finalize(self, _destroy, self._handle)
        for name, value in options.items():
            _check(_set_option(self._handle, _encode(name), _encode(value)), ValueError)
        # A script's handlers of `atexit` run while it is still watched.
        self.release.atexit = False
        self.is_paused = False
        self.last_step = 0
        self.part = Path()

    def open(self, folder: Path) -> None:
        _check(_open(self._handle, os.fsencode(folder)))
        self.part = Path(os.fsdecode(_get_folder(self._handle)))

    def add_plan(self, text: str) -> int:
        number = c_size_t()
        _check(_add_plan(self._handle, _encode(text), number))
        return number.value

    def add_hit(
        self, plan: int, probe: int, values: Sequence[SeenValue], header: str | None
    ) -> None:
        array = (SeenValue * len(values))(*values)
        text = None if header is None else _encode(header)
        _check(_add_hit(self._handle, plan, probe, array, len(values), text))

    def add_manifest(self, text: str) -> int:
        number = c_size_t()
        _check(_add_manifest(self._handle, _encode(text), number))
        return number.value

    def add_table(
        self,
        plan: int,
        table: SeenValue,
        rows: Sequence[SeenValue],
        chosen: Sequence[bool],
    ) -> None:
        values, flags = (SeenValue * len(rows))(*rows), (c_bool * len(chosen))(*chosen)
        _check(_add_table(self._handle, plan, table, values, flags))

    def add_result(self, name: str, value: SeenValue) -> None:
        _check(_add_result(self._handle, _encode(name), value))

    def add_vanished_nan(self) -> None:
        _check(_add_vanished_nan(self._handle))

    def add_gap(self, what: str) -> None:
        _check(_add_gap(self._handle, _encode(what)))

    def add_file(self, name: str, text: str) -> None:
        _check(_add_file(self._handle, _encode(name), _encode(text)))

    def set_step(self, step: int) -> None:
        self.last_step = max(self.last_step, step)
        _set_step(self._handle, step)

    def set_num_steps(self, count: int) -> None:
        _set_num_steps(self._handle, count)

    def can_dump(self) -> bool:
        return bool(_can_dump(self._handle))

    def has_nan(self) -> bool:
        return bool(_has_nan(self._handle))

    def pause(self, is_complete: bool = False) -> None:
        if not self.is_paused:
            self.is_paused = True
            _check((_pause if is_complete else _interrupt)(self._handle))

    def resume(self) -> None:
        if self.is_paused:
            self.is_paused = False
            _check(_resume(self._handle))
