"""Appends ops to a program, and knows which values they may use."""

import itertools
import random
from contextlib import contextmanager

from ir import (
    BOOL,
    BUFFER,
    CELL,
    ELEMENTS,
    FLOAT,
    INDEX,
    MATRIX,
    SLICE,
    VECTOR,
    Block,
    Op,
    Value,
    typed,
    types,
)


class Builder:
    def __init__(self, seed, features, statements):
        self.random = random.Random(seed)
        self.features = features
        self.statements = statements
        self.file = f"p{seed}/model.py"
        self.numbers, self.lines = itertools.count(), itertools.count(1)
        self.helpers = []
        self.function = self.block = None
        self.scope = []
        self.depth = 0

    def value(self, type):
        return Value(f"%v{next(self.numbers)}", type)

    def values(self, types):
        return [self.value(type) for type in types]

    def labelled_block(self, types):
        return Block(self.values(types), f"^b{next(self.numbers)}")

    def add(self, syntax, operands=(), results=(), regions=(), detail=None):
        """Appends an op. Later ops can pick its results only once they are shared."""
        name = syntax.replace("(", " ").split()[0].strip('"')
        results = self.values(results)
        place = self.file, next(self.lines)
        self.block.ops.append(
            Op(name, syntax, list(operands), results, list(regions), detail, *place)
        )
        return results

    def add_one(self, syntax, operands, type, regions=(), detail=None):
        return self.add(syntax, operands, [type], regions, detail)[0]

    def plain(self, name, *operands):
        """An op whose operands and result have one type."""
        type = operands[0].type
        syntax = f"{name} {', '.join(map(str, operands))} : {type}"
        return self.add_one(syntax, operands, type)

    def end(self, name, values):
        self.add(f"{name} {typed(values)}", values)

    def constant(self, number, type=INDEX):
        text = f"dense<{number}>" if type.startswith("tensor") else number
        return self.add_one(f"arith.constant {text} : {type}", [], type, detail=number)

    def filled(self, buffer):
        number = self.pick(FLOAT)
        syntax = f"linalg.fill ins({typed([number])}) outs({typed([buffer])})"
        self.add(syntax, [number, buffer])
        return buffer

    def make(self, type):
        if type in ELEMENTS:
            elements = self.pick_each(ELEMENTS[type])
            syntax = f"trace.pack_sequence {typed(elements)} -> {type}"
            return self.add_one(syntax, elements, type)
        if type == BUFFER:
            return self.filled(self.add_one(f"memref.alloc() : {type}", [], type))
        if type == SLICE:
            whole = self.pick(VECTOR)
            size = self.plain("arith.addi", self.pick(INDEX), self.constant(1))
            syntax = (
                f"tensor.extract_slice {whole}[0] [{size}] [1] : {VECTOR} to {type}"
            )
            return self.add_one(syntax, [whole, size], type)
        if type in (INDEX, BOOL):
            # Every index that can be picked is below 4, and so in bounds.
            return self.constant(self.random.randrange(4 if type == INDEX else 2), type)
        return self.constant(self.random.choice([-1.3, -0.0, 0.1, 0.7, 2.0]), type)

    def pick(self, type):
        found = [value for value in self.scope if value.type == type]
        if not found or self.random.random() < 0.1:
            self.scope.append(self.make(type))
            return self.scope[-1]
        # Recent values make long chains.
        return self.random.choice(found[-2:] if self.random.random() < 0.5 else found)

    def pick_each(self, types):
        return [self.pick(type) for type in types]

    def some_types(self):
        choices = [VECTOR] * 5 + [FLOAT, FLOAT, INDEX, CELL, MATRIX, SLICE, BUFFER]
        choices += [*ELEMENTS] * 2 * ("trace" in self.features)
        return self.random.choices(choices, k=self.random.randint(1, 3))

    def grow(self, count):
        allowed = [each for each in self.statements if self.depth <= each.max_depth]
        weights = [each.weight for each in allowed]
        for statement in self.random.choices(allowed, weights, k=count):
            results = statement.build(self)
            self.scope += results

    def grow_and_end(self, terminator, types):
        self.grow(self.random.randint(0, 3))
        self.end(terminator, self.pick_each(types))

    @contextmanager
    def inside(self, block, shared=None):
        outer = self.block, self.scope, self.depth
        self.block, self.depth = block, self.depth + 1
        self.scope = self.scope + (block.arguments if shared is None else shared)
        yield block
        self.block, self.scope, self.depth = outer

    def arm(self, result_types):
        with self.inside(Block([])) as block:
            self.grow_and_end("scf.yield", result_types)
        return block

    def call(self, callee, operands):
        signature = f"({types(operands)}) -> ({', '.join(callee.result_types)})"
        arguments = ", ".join(map(str, operands))
        syntax = f"func.call @{callee.name}({arguments}) : {signature}"
        return self.add(syntax, operands, callee.result_types, detail=callee)
