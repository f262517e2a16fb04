"""Compares two recorded runs."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from ._tools import run_tool

Folder = str | os.PathLike[str]


def _with_attributes(keys: Mapping[str, Any]) -> SimpleNamespace:
    return SimpleNamespace(**keys)


class Diff(SimpleNamespace):
    """Where two runs differ. It has the keys of the JSON report as attributes."""

    #: "agree", "differ" or "undecided".
    verdict: str
    #: The op to blame, or None.
    first_divergence: Any
    #: Why the runs may differ where no difference was found.
    doubts: list[str]

    def __init__(self, arguments: list[str], owner: object = None) -> None:
        """`owner` keeps the runs on disk for as long as this lives."""
        self._arguments, self._owner = arguments, owner
        report = json.loads(self._print("json"), object_hook=_with_attributes)
        super().__init__(**vars(report))

    def _print(self, form: str) -> str:
        return run_tool("diff", f"--format={form}", *self._arguments, may_find=True)

    def __str__(self) -> str:
        return self._print("text")

    def __repr__(self) -> str:
        return f"<Diff: {self.verdict}>"

    def __bool__(self) -> bool:
        raise TypeError("a diff is neither true nor false; test its verdict")

    def write_html(self, path: Folder) -> None:
        Path(path).write_text(self._print("html"), encoding="utf-8")

    def assert_agrees(self) -> None:
        """Raises `AssertionError` with the report, unless the runs agree."""
        if self.verdict != "agree":
            raise AssertionError(str(self))


def list_arguments(
    first: Folder,
    second: Folder,
    rtol: float | None,
    atol: float | None,
    tolerance: str | Iterable[str],
) -> list[str]:
    rules = [tolerance] if isinstance(tolerance, str) else tolerance
    bounds = {"rtol": rtol, "atol": atol}
    return [
        *(f"--{name}={bound}" for name, bound in bounds.items() if bound is not None),
        *(f"--tolerance={rule}" for rule in rules),
        os.path.abspath(first),
        os.path.abspath(second),
    ]


def diff(
    first: Folder,
    second: Folder,
    *,
    rtol: float | None = None,
    atol: float | None = None,
    tolerance: str | Iterable[str] = (),
) -> Diff:
    """Compares two run folders, or two files of named arrays, as `sonde diff` does.

    The first is the reference.
    """
    return Diff(list_arguments(first, second, rtol, atol, tolerance))
