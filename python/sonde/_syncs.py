"""Host syncs as Python objects."""

import linecache
from dataclasses import dataclass, field
from typing import Any

from ._printable import printable

Json = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Frame:
    """One level of a Python stack. What is unknown is None."""

    file: str | None
    line: int | None
    column: int | None
    function: str | None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.file else "<unknown>"


@dataclass(frozen=True, kw_only=True)
class Note:
    """Another place that explains a sync."""

    text: str
    frame: Frame


@dataclass(frozen=True, kw_only=True)
class HostSync:
    """A place where the host waits, with the fields of `sonde check`'s JSON."""

    kind: str
    op: str
    #: The call that the program made, where `op` is a hidden part of it.
    call: str | None
    type: str | None
    #: The innermost frame in the user's code.
    file: str | None
    line: int | None
    column: int | None
    #: The whole stack, from the inside out.
    frames: tuple[Frame, ...] = field(repr=False)
    in_loop: bool
    #: How often a recorded run waited here.
    count: int
    #: Whether it did so at each step, and not only in the set-up.
    each_step: bool
    #: Whether it read a stand-in, as the tensor had no values.
    assumed: bool
    message: str = field(repr=False)
    hint: str = field(repr=False)
    notes: tuple[Note, ...] = field(repr=False)
    #: Why the sync is waived, if it is.
    reason: str | None

    def __str__(self) -> str:
        place = printable(f"{self.file}:{self.line}") if self.file else "<unknown>"
        return f"{place}: {describe(self)}"


def _read_line(frame: Frame) -> str:
    return linecache.getline(frame.file or "", frame.line or 0).strip()


def describe(sync: HostSync) -> str:
    """Returns the sync's message, its innermost line and its fix."""
    lines = [sync.message + (f", {sync.count} times" if sync.count > 1 else "")]
    for frame in sync.frames[:1]:
        if (frame.file, frame.line) != (sync.file, sync.line):
            lines.append(f"in '{frame.function}' at {frame}")
        if code := _read_line(frame):
            lines.append(f"  {code}")
    lines.append(f"hint: {sync.hint}")
    return "\n  ".join(map(printable, lines))


class HostSyncWarning(UserWarning):
    """What level 1 issues for each sync."""


class HostSyncError(RuntimeError):
    """What level 2 raises. `syncs` holds every sync."""

    def __init__(self, syncs: list[HostSync]) -> None:
        super().__init__(syncs)
        self.syncs = syncs

    def __str__(self) -> str:
        count = len(self.syncs)
        title = f"{count} host sync{'' if count == 1 else 's'}"
        return "\n".join([title, *map(str, self.syncs)])


def _read_frame(place: Json) -> Frame:
    return Frame(**{key: place[key] for key in ("file", "line", "column", "function")})


def read_sync(sync: Json) -> HostSync:
    notes = filter(None, (sync[key] for key in ("producer", "origin", "feeds", "loop")))
    same = "kind", "op", "call", "type", "file", "line", "column", "in_loop"
    return HostSync(
        **{key: sync[key] for key in same},
        frames=tuple(map(_read_frame, sync["frames"])),
        count=sync["count"] or 1,
        each_step=bool(sync["each_step"]),
        assumed=sync["assumed"],
        message=sync["message"],
        hint=sync["hint"],
        notes=tuple(Note(text=note["text"], frame=_read_frame(note)) for note in notes),
        reason=sync.get("reason"),
    )
