"""Marks syncs as intended."""

import ast
import threading
from collections.abc import Iterator
from contextlib import _GeneratorContextManager, contextmanager

from ._source import parse_file
from ._syncs import HostSync


class _Reasons(threading.local):
    def __init__(self) -> None:
        self.stack: list[str] = []


reasons = _Reasons()


@contextmanager
def _waive(reason: str) -> Iterator[None]:
    reasons.stack.append(reason)
    try:
        yield
    finally:
        reasons.stack.pop()


def allow(reason: str) -> "_GeneratorContextManager[None]":
    """Waives the syncs in a `with` block, or in the function that it decorates."""
    if not isinstance(reason, str) or not reason.strip():
        raise ValueError('a waiver needs a reason, as in allow("logged once a day")')
    return _waive(reason)


def find_reason(sync: HostSync) -> str | None:
    """Looks for `allow` in the source, for a program that is checked unrun."""
    for frame in sync.frames:
        tree = parse_file(frame.file or "")
        for node in ast.walk(tree) if tree else ():
            if isinstance(node, ast.With):
                wrappers = [item.context_expr for item in node.items]
            elif isinstance(node, ast.FunctionDef):
                wrappers = node.decorator_list
            else:
                continue
            if node.lineno <= (frame.line or 0) <= (node.end_lineno or 0):
                for reason in filter(None, map(_read_reason, wrappers)):
                    return reason
    return None


def _read_reason(node: ast.expr) -> str | None:
    match node:
        case ast.Call(
            ast.Attribute(ast.Name("sonde"), "allow") | ast.Name("allow"), [reason]
        ):
            return (
                str(reason.value)
                if isinstance(reason, ast.Constant)
                else ast.unparse(reason)
            )
    return None
