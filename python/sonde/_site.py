"""What a watch finds."""

import os
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any, Self

from ._printable import printable


class Site(SimpleNamespace):
    """Where NaNs came from. It has the keys of the JSON report as attributes."""

    op: str
    origin: str
    value: str | None
    file: str | None
    line: int | None
    module: str | None
    phase: str
    step: int | None
    rank: int

    @classmethod
    def read(cls, keys: Mapping[str, Any] | None) -> Self | None:
        if keys is None:
            return None
        return cls(**{**keys, "cause": cls.read(keys.get("cause"))})

    @classmethod
    def without_op(cls, origin: str, step: int) -> Self:
        """For a NaN that no probe has seen made."""
        unknown = "op", "value", "file", "line", "module", "phase", "cause"
        return cls(**dict.fromkeys(unknown), origin=origin, step=step)

    def __str__(self) -> str:
        if self.origin == "vanished":
            return f"a NaN that no run with probes shows, step {self.step}"
        if not self.op:
            return f"a NaN from a constant, step {self.step}"
        text = f"'{self.op}'"
        if self.origin == "input":
            text = f"the input '{self.value}', read by '{self.read_by}'"
        if self.file:
            text += f" at {self.file.removeprefix(os.getcwd() + os.sep)}:{self.line}"
        if self.module:
            text += f" in {self.module}"
        return printable(f"{text}, {self.phase}, step {self.step}")


class NanWarning(UserWarning):
    """At level 1, a watch has found a NaN or an infinite loss."""


class NanError(RuntimeError):
    """At level 2, a watch has found a NaN or an infinite loss, at `site`."""

    def __init__(self, message: str, site: Site | None = None) -> None:
        super().__init__(message)
        self.site = site
