"""A generated MLIR program, and its text."""

from dataclasses import dataclass, field
from textwrap import indent

FLOAT, INDEX, BOOL = "f32", "index", "i1"
CELL, VECTOR, MATRIX = "tensor<f32>", "tensor<4xf32>", "tensor<4x4xf32>"
SLICE, BUFFER = "tensor<?xf32>", "memref<4xf32>"
PAIR = "!trace.collection"
NEST = f"tuple<{PAIR}, {VECTOR}>"
ELEMENTS = {PAIR: [VECTOR, VECTOR], NEST: [PAIR, VECTOR]}
SCALARS = [FLOAT, INDEX, BOOL]

# Stands for the op's next region in its syntax.
REGION = "<region>"


@dataclass(eq=False)
class Value:
    name: str
    type: str
    placement: str | None = None

    def __str__(self):
        return self.name

    def declare(self):
        stated = f' {{trace.placement = "{self.placement}"}}' * bool(self.placement)
        return f"{self.name}: {self.type}{stated}"


def names(values):
    return ", ".join(value.name for value in values)


def types(values):
    return ", ".join(value.type for value in values)


def typed(values):
    return f"{names(values)} : {types(values)}"


def declare(values):
    return ", ".join(value.declare() for value in values)


@dataclass(eq=False)
class Block:
    arguments: list
    label: str | None = None
    ops: list = field(default_factory=list)

    def __str__(self):
        header = [f"{self.label}({declare(self.arguments)}):"] if self.label else []
        return "\n".join(header + [indent(str(op), "  ") for op in self.ops])


@dataclass(eq=False)
class Op:
    name: str
    syntax: str
    operands: list
    results: list
    regions: list
    # What the text says besides values: a constant, a callee or successors.
    detail: object
    file: str
    line: int

    def __str__(self):
        text = self.syntax
        for region in self.regions:
            text = text.replace(REGION, f"{{\n{region}\n}}", 1)
        results = f"{names(self.results)} = " * bool(self.results)
        return f'{results}{text} loc("{self.file}":{self.line}:1)'


@dataclass(eq=False)
class Function:
    name: str
    visibility: str
    arguments: list
    result_types: list
    blocks: list = field(default_factory=list)

    def __str__(self):
        signature = f"({declare(self.arguments)}) -> ({', '.join(self.result_types)})"
        body = "\n".join(map(str, self.blocks))
        return f"func.func {self.visibility} @{self.name}{signature} {{\n{body}\n}}"


@dataclass
class Program:
    seed: int
    entry: Function
    helpers: list

    def __str__(self):
        return "\n".join(map(str, [self.entry, *self.helpers]))
