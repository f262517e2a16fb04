"""Marks syncs as intended."""

import ast
import functools
import threading
from collections.abc import Iterable, Iterator
from contextlib import _GeneratorContextManager, contextmanager

from ._source import parse_file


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


def has_waivers(file: str) -> bool:
    return bool(_list_waivers(parse_file(file)))


def find_reason(places: Iterable[tuple[str, int]]) -> str | None:
    """Looks for `allow` around these files' lines, in code where it does not run."""
    for file, line in places:
        for lines, reason in _list_waivers(parse_file(file)):
            if line in lines:
                return reason
    return None


@functools.lru_cache(maxsize=32)
def _list_waivers(tree: ast.AST | None) -> list[tuple[range, str]]:
    waivers = []
    for node in ast.walk(tree) if tree else ():
        if isinstance(node, ast.With):
            wrappers = [item.context_expr for item in node.items]
        elif isinstance(node, ast.FunctionDef):
            wrappers = node.decorator_list
        else:
            continue
        lines = range(node.lineno, (node.end_lineno or 0) + 1)
        waivers += [(lines, x) for x in map(_read_reason, wrappers) if x]
    return waivers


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
