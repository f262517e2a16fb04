"""Builds a program of the suite in MLIR's upstream dialects."""

import itertools
import sys
from dataclasses import dataclass

import numpy as np

ELEMENT_TYPES = {"float32": "f32", "float64": "f64", "bool": "i1"}


@dataclass
class Value:
    name: str
    #: What it holds when the program first gets there.
    array: np.ndarray

    @property
    def element(self):
        return ELEMENT_TYPES[self.array.dtype.name]

    @property
    def type(self):
        return f"tensor<{'x'.join([*map(str, self.array.shape), self.element])}>"


def locate():
    frame = sys._getframe()
    while not frame.f_code.co_filename.endswith("programs.py"):
        frame = frame.f_back
    return f'loc("programs.py":{frame.f_lineno}:1)'


def elementwise(name, compute):
    def build(ops, *operands):
        text = f"{name} {', '.join(x.name for x in operands)} : {operands[0].type}"
        return ops.emit(text, compute(*(x.array for x in operands)), operands)

    return build


class Ops:
    """With `is_flat`, loops are unrolled and calls are inlined."""

    def __init__(self, is_flat=False):
        self.is_flat = is_flat
        self.lines, self.functions = [], []
        #: The result and the operands of each op that computes.
        self.computed = []
        self._numbers = itertools.count()

    add = elementwise("arith.addf", np.add)
    sub = elementwise("arith.subf", np.subtract)
    mul = elementwise("arith.mulf", np.multiply)
    div = elementwise("arith.divf", np.divide)
    neg = elementwise("arith.negf", np.negative)
    exp = elementwise("math.exp", np.exp)
    sqrt = elementwise("math.sqrt", np.sqrt)

    def name(self, array):
        return Value(f"%v{next(self._numbers)}", np.asarray(array))

    def emit(self, text, array, operands=None):
        result = self.name(array)
        self.lines.append(f"{result.name} = {text} {locate()}")
        if operands is not None:
            self.computed.append([result, *operands])
        return result

    def zeros(self, like):
        zeros = self.name(np.zeros_like(like))
        self.lines.append(f"{zeros.name} = arith.constant dense<0.0> : {zeros.type}")
        return zeros

    def is_positive(self, x):
        zeros = self.zeros(x.array)
        text = f"arith.cmpf ogt, {x.name}, {zeros.name} : {x.type}"
        return self.emit(text, x.array > 0, [x, zeros])

    def where(self, mask, x, y):
        text = f"arith.select {mask.name}, {x.name}, {y.name} : {mask.type}, {x.type}"
        return self.emit(text, np.where(mask.array, x.array, y.array), [mask, x, y])

    def sum(self, x):
        zero = self.zeros(x.array.sum())
        text = (
            f"linalg.reduce {{arith.addf}} ins({x.name} : {x.type}) "
            f"outs({zero.name} : {zero.type}) dimensions = [0]"
        )
        return self.emit(text, x.array.sum(), [x, zero])

    def build_body(self, function, like):
        outer, self.lines = self.lines, []
        argument = self.name(like)
        result = function(argument)
        body, self.lines = "\n".join(self.lines), outer
        return argument, body, result

    def loop(self, count, step, x):
        if self.is_flat:
            for _ in range(count):
                x = step(x)
            return x
        carried, body, last = self.build_body(step, x.array)
        zero, end, one = (self.name(0).name for _ in range(3))
        for name, number in (zero, 0), (end, count), (one, 1):
            self.lines.append(f"{name} = arith.constant {number} : index")
        text = (
            f"scf.for %i = {zero} to {end} step {one} "
            f"iter_args({carried.name} = {x.name}) -> {x.type} "
            f"{{\n{body}\nscf.yield {last.name} : {x.type}\n}}"
        )
        return self.emit(text, last.array)

    def define(self, head, function, like):
        argument, body, result = self.build_body(function, like)
        self.functions.append(
            f"func.func {head}({argument.name}: {argument.type}) -> {result.type} "
            f"{{\n{body}\nreturn {result.name} : {result.type}\n}}"
        )
        return result

    def call(self, function, x):
        if self.is_flat:
            return function(x)
        result = self.define("private @callee", function, x.array)
        text = f"func.call @callee({x.name}) : ({x.type}) -> {result.type}"
        return self.emit(text, result.array)

    def build(self, program, array):
        """Returns the module's text, and its result."""
        with np.errstate(all="ignore"):
            result = self.define("@main", lambda x: program(self, x), array)
        return "\n".join(self.functions), result
