"""Generates MLIR programs.

With no features, a program is of func, arith, math, tensor, linalg, memref, scf and
cf, and compiles for any target. The features add:

  libm          functions that a GPU takes from libdevice
  device        buffers on a device
  trace         symbols, packs and unpacks
  unregistered  ops of an unknown dialect, with and without regions
"""

import control_ops  # noqa: F401 (it adds its statements)
from builder import Builder
from ir import CELL, FLOAT, INDEX, MATRIX, VECTOR, Block, Function, Program
from statements import STATEMENTS

ALL_FEATURES = ("libm", "device", "trace", "unregistered")
# The first is the fuel that bounds recursion.
ENTRY_TYPES = [INDEX, INDEX, FLOAT, VECTOR, VECTOR, VECTOR, MATRIX]


def begin(b, function):
    b.function, b.block = function, Block(function.arguments)
    b.scope = function.arguments[1:]
    function.blocks.append(b.block)


def generate_mlir(seed, features=(), size=10):
    statements = [each for each in STATEMENTS if each.feature in (None, *features)]
    b = Builder(seed, features, statements)
    for number in range(b.random.randint(1, 3)):
        arguments = b.values([INDEX, VECTOR, *b.some_types()])
        b.helpers.append(Function(f"p{seed}_f{number}", "private", arguments, []))
        b.helpers[-1].result_types = b.some_types()

    entry = Function(f"p{seed}_entry", "public", b.values(ENTRY_TYPES), [])
    entry.arguments[4].placement = "host"
    begin(b, entry)
    # A selector that matches nothing is an error, so every program has this op.
    b.scope.append(b.plain("arith.addf", *entry.arguments[3:5]))
    b.grow(size)
    results = [v for v in b.scope if v.type in (FLOAT, CELL, VECTOR, MATRIX)][-6:]
    entry.result_types = [value.type for value in results]
    b.end("func.return", results)

    for helper in b.helpers:
        begin(b, helper)
        b.grow(b.random.randint(1, size // 2))
        b.end("func.return", b.pick_each(helper.result_types))
    return Program(seed, entry, b.helpers)


def with_main(programs):
    """One module in which `main` runs each program and returns all their results."""
    parameters = [f"%a{i}: {type}" for i, type in enumerate(ENTRY_TYPES)][2:]
    arguments = ", ".join(f"%a{i}" for i in range(len(ENTRY_TYPES)))
    calls, results, result_types = [], [], []
    for program in programs:
        returned = program.entry.result_types
        values = [f"%r{len(results) + i}" for i in range(len(returned))]
        calls.append(
            f"  {', '.join(values)} = call @{program.entry.name}({arguments})"
            f" : ({', '.join(ENTRY_TYPES)}) -> ({', '.join(returned)})"
        )
        results += values
        result_types += returned
    lines = [
        f"func.func @main({', '.join(parameters)}) -> ({', '.join(result_types)}) {{",
        "  %a0 = arith.constant 2 : index",
        "  %a1 = arith.constant 3 : index",
        *calls,
        f"  return {', '.join(results)} : {', '.join(result_types)}",
        "}",
        *(str(each).replace(" public @", " private @") for each in programs),
    ]
    return "\n".join(lines)
