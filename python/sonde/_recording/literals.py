"""Python's objects in the syntax of the trace dialect."""

import functools
import math
import re
from collections.abc import Iterable

ELEMENT_TYPES = {
    "bool": "i1",
    **{f"int{bits}": f"i{bits}" for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": f"ui{bits}" for bits in (8, 16, 32, 64)},
    **{f"float{bits}": f"f{bits}" for bits in (16, 32, 64)},
    **{f"complex{2 * bits}": f"complex<f{bits}>" for bits in (16, 32, 64)},
    "bfloat16": "bf16",
    "float8_e4m3fn": "f8E4M3FN",
    "float8_e5m2": "f8E5M2",
    "float8_e4m3fnuz": "f8E4M3FNUZ",
    "float8_e5m2fnuz": "f8E5M2FNUZ",
}


@functools.lru_cache(maxsize=4096)
def quote(text: str) -> str:
    def escape(match: re.Match[str]) -> str:
        data = match[0].encode("utf-8", "replace")
        return "".join(f"\\{byte:02X}" for byte in data)

    return '"' + re.sub(r"[^ !#-\[\]-~]", escape, text) + '"'


def print_word(name: str) -> str:
    return name if name.isascii() and name.isidentifier() else "_"


def _is_of_torch(item: object, *names: str) -> bool:
    return type(item).__module__ == "torch" and type(item).__name__ in names


def print_literal(item: object) -> str:
    if item is None or type(item) is bool or _is_of_torch(item, "dtype", "layout"):
        return str(item)
    if type(item) is int and abs(item) < 2**63:
        return str(item)
    if type(item) is float:
        if not math.isfinite(item):
            return repr(item).replace("-", "neg_")
        digits, mark, exponent = repr(item).partition("e")
        return f"{digits}{'' if '.' in digits else '.0'}{mark}{exponent}"
    if isinstance(item, str) or _is_of_torch(item, "device"):
        return quote(str(item))
    return "..." if item is ... else f"object({quote(type(item).__name__)})"


def print_shape(shape: Iterable[object], dtype: object) -> str | None:
    """Returns what stands between the brackets of a tensor type, if it has one."""
    element = ELEMENT_TYPES.get(str(dtype).removeprefix("torch."))
    sizes = "".join(f"{size if type(size) is int else '?'}x" for size in shape)
    return element and sizes + element
