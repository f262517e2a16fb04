"""The syntax of the user's files."""

import ast
import functools
import linecache


def parse_file(path: str) -> ast.AST | None:
    """Returns None for code with no source, such as what `exec` runs."""
    return _parse("".join(linecache.getlines(path)))


@functools.lru_cache(maxsize=32)
def _parse(text: str) -> ast.AST | None:
    try:
        return ast.parse(text) if text else None
    except (SyntaxError, ValueError):
        return None
