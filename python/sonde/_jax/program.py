"""Has Sonde's passes put a table of probes into a function, and XLA compile that."""

import json
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax._src.interpreters import mlir
from jaxlib.mlir import ir

from .._patching import replaced
from .._plan import Plan, run_passes
from .arrays import to_dtype
from .jaxprs import WITH_BODIES


class Detail(Enum):
    """How much the probes find out, as an option of `trace-lower-debug`."""

    BLAME = "blame-only=true"
    STATS = ""
    VALUES = "values=true"


@dataclass(frozen=True)
class Ports:
    """What the function's inputs and results are called, and which are donated."""

    inputs: tuple[str, ...]
    #: None is for a result that does not leave the program, and is only measured.
    results: tuple[str | None, ...]
    donated: tuple[int, ...] = ()


@dataclass
class Findings:
    table: Any
    #: By row, the MLIR type of an element, and the value.
    values: dict[int, tuple[str, Any]]


def _find_main(module: Any) -> Any:
    return ir.SymbolTable(module.operation)["main"].operation


def _name(main: Any, key: str, count: int, names: Sequence[str]) -> None:
    """JAX puts tokens and constants in front of a function's own."""
    known = list(main.attributes[key]) if key in main.attributes else [()] * count
    entries = [{x.name: x.attr for x in entry} for entry in known]
    for entry, name in zip(entries[count - len(names) :], names, strict=True):
        entry["sonde.name"] = ir.StringAttr.get(name)
    main.attributes[key] = ir.ArrayAttr.get([ir.DictAttr.get(x) for x in entries])


def _get_type(main: Any) -> Any:
    return main.attributes["function_type"].value


def _print(module: Any, ports: Ports) -> str:
    main = _find_main(module)
    # Sonde knows such a name from the values that a forward saves.
    results = ["saved_" if name is None else name for name in ports.results]
    with module.context:
        _name(main, "arg_attrs", len(_get_type(main).inputs), ports.inputs)
        _name(main, "res_attrs", len(_get_type(main).results), [*results, "end"])
    return str(
        module.operation.get_asm(print_generic_op_form=True, enable_debug_info=True)
    )


def _replace_body(module: Any, text: str) -> None:
    """The signature keeps what JAX has said of shardings and donation."""
    probed = ir.Module.parse(text, module.context)
    old, new = _find_main(module), _find_main(probed)
    for key in "arg_attrs", "res_attrs":
        if key in old.attributes:
            new.attributes[key] = old.attributes[key]
    for op in list(module.body.operations):
        op.erase()
    for op in list(probed.body.operations):
        module.body.append(op)


class Program:
    """`function` takes and returns a list of arrays."""

    def __init__(
        self,
        function: Callable[[Sequence[Any]], list[Any]],
        inputs: Sequence[Any],
        ports: Ports,
        detail: Detail,
    ) -> None:
        self._function, self._ports = function, ports
        module = self._lower(inputs, []).compiler_ir()
        num_results = len(_get_type(_find_main(module)).results)
        with tempfile.TemporaryDirectory(prefix="sonde-") as name:
            folder = Path(name)
            insertion = "trace-inline-calls,trace-insert-debug{functions=main}"
            probed = run_passes(_print(module, ports), insertion, folder)
            options = f"to=stablehlo manifest=manifest.json {detail.value}"
            text = run_passes(probed, f"trace-lower-debug{{{options}}}", folder)
            manifest = (folder / "manifest.json").read_text(encoding="utf-8")
        self.plan = Plan(probed, manifest, json.loads(manifest)["probes"])
        self.num_rows: int = json.loads(manifest)["rows"]

        parsed = ir.Module.parse(text, module.context)
        main = _find_main(parsed)
        added = list(_get_type(main).results)[num_results:]
        attributes = list(main.attributes["res_attrs"])[num_results:-1]
        self._rows = [
            (entry["sonde.row"].value, str(kind.element_type))
            for entry, kind in zip(attributes, added, strict=False)
        ]
        # JAX learns of the new results from a function that has stand-ins for them.
        lowered = self._lower(inputs, [(x.shape, str(x.element_type)) for x in added])
        _replace_body(lowered.compiler_ir(), text)
        self._compiled = lowered.compile()

    def _lower(self, inputs: Sequence[Any], added: list[tuple[Any, str]]) -> Any:
        # For a function that it knows, JAX would hand back what it compiled before.
        def watched(*args: Any) -> Any:
            # Blame needs an op, and a float that leaves. The function may have none.
            results = [
                *self._function(args),
                jax.lax.optimization_barrier(jnp.float32(0)),
            ]
            with jax.enable_x64(True):
                return results, [
                    jnp.zeros(shape, to_dtype(kind)) for shape, kind in added
                ]

        jitted = jax.jit(watched, donate_argnums=self._ports.donated, keep_unused=True)
        # The cache of lowerings drops the lines of the ops inside these.
        uncached = mlir._uncacheable_primitives | WITH_BODIES
        with replaced(mlir, "_uncacheable_primitives", uncached):
            return jitted.lower(*inputs)

    def run(self, inputs: Sequence[Any]) -> tuple[list[Any], Findings]:
        (*results, _), (*values, table) = self._compiled(*inputs)
        kept = {
            row: (kind, np.asarray(value))
            for (row, kind), value in zip(self._rows, values, strict=True)
        }
        return results, Findings(np.asarray(table), kept)
