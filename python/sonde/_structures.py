"""Finds the arrays in what a function takes or returns."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from types import ModuleType
from typing import Any


def _list_parts(item: Any, opens_objects: bool) -> Iterator[tuple[str, Any]]:
    if isinstance(item, Mapping):
        yield from ((f"[{key!r}]", part) for key, part in item.items())
    elif isinstance(item, list | tuple):
        yield from ((f"[{index}]", part) for index, part in enumerate(item))
    elif isinstance(item, type | ModuleType):
        return
    elif is_dataclass(item):
        yield from ((f".{x.name}", getattr(item, x.name, None)) for x in fields(item))
    elif opens_objects and hasattr(item, "__dict__"):
        yield from ((f".{name}", part) for name, part in vars(item).items())


def find_in(
    item: Any,
    kind: type | tuple[type, ...],
    path: str = "",
    opens_objects: bool = False,
) -> Iterator[tuple[str, Any]]:
    """Yields the objects of one kind in a structure, each with the way to it."""
    pending, seen = [(path, item)], {id(item)}
    for way, whole in pending:
        if isinstance(whole, kind):
            yield way, whole
            continue
        for step, part in _list_parts(whole, opens_objects):
            # Only a cycle needs this. One array or number may stand in two places.
            if id(part) not in seen or isinstance(part, kind):
                seen.add(id(part))
                pending.append((way + step, part))
