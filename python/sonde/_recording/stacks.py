"""Python stacks, and what the source says at a place in them."""

import ast
import functools
import itertools
import opcode
import os
import re
import sys
import traceback
from collections.abc import Iterable
from dataclasses import dataclass
from types import CodeType, FrameType

from .._source import parse_file

# Their frames only pass a call on.
_PLUMBING = re.compile(
    re.escape(os.path.dirname(os.path.dirname(__file__)) + os.sep)
    + r"|<frozen runpy>|.*/torch/(overrides|_tensor|autograd/__init__)\.py$"
    + r"|.*/jax/_src/"
)

_Point = tuple[int, int]


@dataclass(frozen=True)
class Place:
    """One instruction of a function."""

    code: CodeType
    offset: int

    @functools.cached_property
    def span(self) -> tuple[_Point, _Point]:
        """The line and the byte at which its expression starts, and ends."""
        positions = itertools.islice(self.code.co_positions(), self.offset // 2, None)
        line, end_line, column, end_column = next(positions)
        line = line or self.code.co_firstlineno
        return (line, column or 0), (end_line or line, end_column or 0)

    def find_nodes(self) -> list[ast.AST]:
        """Returns the syntax around the expression, from the inside out."""
        start, end = self.span
        nodes: list[ast.AST] = []
        node = parse_file(self.code.co_filename)
        while node:
            nodes.append(node)
            node = next((n for n in _children(node) if _covers(n, start, end)), None)
        return nodes[::-1]


@dataclass(eq=False)
class Stack:
    #: From the inside out.
    places: list[Place]

    @classmethod
    def of_error(cls, error: BaseException) -> "Stack":
        frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
        return cls(_keep_programs(Place(f.f_code, f.f_lasti) for f in frames[::-1]))


def _keep_programs(places: Iterable[Place]) -> list[Place]:
    return [place for place in places if not _PLUMBING.match(place.code.co_filename)]


class Stacks:
    """Captures stacks, and gives equal ones the same object."""

    def __init__(self) -> None:
        self._known: dict[tuple[int, ...], Stack] = {}
        self._shown: dict[tuple[int, ...], Stack] = {}
        self._places: dict[tuple[int, int], Place] = {}

    def capture(self, caller: Stack | None = None) -> Stack:
        """`caller` continues the stack of a thread that works for another."""
        key = [id(caller)]
        frame: FrameType | None = sys._getframe(1)
        while frame:
            key += id(frame.f_code), frame.f_lasti
            frame = frame.f_back
        stack = self._known.get(tuple(key))
        if stack is None:
            frames = [frame for frame, _ in traceback.walk_stack(sys._getframe(1))]
            places = _keep_programs([self._get_place(frame) for frame in frames])
            places += caller.places if caller else []
            # Sonde's own frames may differ between two calls from one place.
            stack = self._shown.setdefault(tuple(map(id, places)), Stack(places))
            self._known[tuple(key)] = stack
        return stack

    def _get_place(self, frame: FrameType) -> Place:
        code, offset = frame.f_code, frame.f_lasti
        # Once Python has specialized a call, a frame points into that call's cache.
        while offset > 0 and code.co_code[offset] == opcode.opmap["CACHE"]:
            offset -= 2
        # Keeping the code alive keeps its id from being reused.
        return self._places.setdefault((id(code), offset), Place(code, offset))


def _children(node: ast.AST) -> list[ast.AST]:
    """Looks through the kinds of node that have no position."""
    return [
        found
        for child in ast.iter_child_nodes(node)
        for found in ([child] if hasattr(child, "lineno") else _children(child))
    ]


def _covers(node: ast.AST, start: _Point, end: _Point) -> bool:
    fields = vars(node)
    first = fields["lineno"], fields["col_offset"]
    return bool(
        first <= start and end <= (fields["end_lineno"], fields["end_col_offset"])
    )


def find_statement(place: Place) -> str | None:
    """Returns the keyword of the statement whose condition holds `place`."""
    inner = None
    is_in_range = False
    for node in place.find_nodes():
        # A test of truth has the position of its whole statement.
        is_test = inner is None or inner is getattr(node, "test", None)
        if isinstance(node, ast.If) and is_test:
            leaves_loop = any(isinstance(line, ast.Break) for line in node.body)
            return "while" if leaves_loop else "if"
        if isinstance(node, ast.While | ast.Assert) and is_test:
            return type(node).__name__.lower()
        if isinstance(node, ast.For) and inner is node.iter and is_in_range:
            return "for"
        if isinstance(node, ast.stmt | ast.Lambda):
            break
        if isinstance(node, ast.Call):
            is_in_range |= ast.unparse(node.func).endswith("range")
        inner = node
    return None
