"""Prints a program in generic form, with whichever installed project can read it.

`sonde check` runs this for a file in a dialect that it does not know.
"""

import importlib.util
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any


def _print(module: Any) -> str:
    operation = module.operation
    return str(operation.get_asm(print_generic_op_form=True, enable_debug_info=True))


def _name_source(text: str, path: Path) -> str:
    """The bindings call the file `-`."""
    return text.replace('loc("-":', f'loc("{path}":')


def _read_with_jax(path: Path) -> str:
    from jax._src.interpreters import mlir
    from jaxlib.mlir import ir
    from jaxlib.mlir.dialects import stablehlo

    content = path.read_bytes()
    with mlir.make_ir_context() as context:
        if content.startswith(b"ML\xefR") or b"vhlo.func" in content:
            return _print(stablehlo.deserialize_portable_artifact(context, content))
        return _name_source(_print(ir.Module.parse(content)), path)


def _read_with_torch_mlir(path: Path) -> str:
    from torch_mlir import ir
    from torch_mlir.dialects import torch

    with ir.Context() as context:
        torch.register_dialect(context)
        return _name_source(_print(ir.Module.parse(path.read_bytes())), path)


def _read_with_iree(path: Path) -> str:
    from iree.compiler import ir

    with ir.Context():
        return _name_source(_print(ir.Module.parse(path.read_bytes())), path)


#: Each package, the dialects that are its own, and its reader.
_READERS: list[tuple[str, bytes, Callable[[Path], str]]] = [
    ("jax", rb"stablehlo|vhlo|chlo|sdy", _read_with_jax),
    ("torch_mlir", rb"torch", _read_with_torch_mlir),
    ("iree", rb"stablehlo|vhlo|chlo|torch|util|flow|stream|hal", _read_with_iree),
]


def main() -> None:
    path = Path(sys.argv[1])
    content = path.read_bytes()
    failures = []
    for package, dialects, read in _READERS:
        is_own = re.search(rb"(?<![a-z])(%b)[.\0]" % dialects, content)
        if is_own and importlib.util.find_spec(package):
            try:
                print(read(path))
                return
            except Exception as error:  # Each has its own copy of MLIR's exception.
                failures.append(f"{package}: {' '.join(str(error).split())}")
    sys.exit(
        "; ".join(failures)
        or "no installed package knows its dialects. Install jax, torch-mlir or "
        "iree-base-compiler, name a tool with --opt, or print the program with "
        "--mlir-print-op-generic --mlir-print-debuginfo"
    )


if __name__ == "__main__":
    main()
