"""A program keeps the lines of its syncs from tensors to outlined kernels."""

import json
import random
from dataclasses import dataclass

from harness import Property, expect_same, join, main, opt, run

T = "tensor<8xf32>"
STAGES = {
    "tensors": "",
    "buffers": "one-shot-bufferize{bufferize-function-boundaries"
    " allow-return-allocs-from-loops}",
    "loops": "convert-linalg-to-parallel-loops",
    "mapped loops": "func.func(gpu-map-parallel-loops)",
    "launches": "func.func(convert-parallel-loops-to-gpu)",
    "kernels": "gpu-kernel-outlining",
}


@dataclass
class Tensor:
    name: str
    is_on_device: bool


class Program:
    """Each read has a line of its own, which is its number."""

    def __init__(self, seed):
        self.random, self.seed = random.Random(seed), seed
        self.lines, self.functions, self.syncs = [], [], []
        self.count = 0
        known = [Tensor("%x", True), Tensor("%y", True), Tensor("%table", False)]
        self.add_block(known, depth=0)

    def name(self):
        self.count += 1
        return f"%v{self.count}"

    def pick(self, known):
        return self.random.choice([x for x in known if x.is_on_device])

    def read(self, known, depth):
        source = self.random.choice(known)
        name, kind = source.name, T
        if self.random.random() < 0.3:
            name, kind = self.name(), "tensor<4xf32>"
            self.lines.append(
                f"{name} = tensor.extract_slice {source.name}[2] [4] [1]"
                f" : {T} to {kind}"
            )
        value = self.name()
        self.lines.append(
            f"{value} = tensor.extract {name}[%c1] : {kind}"
            f' loc("p{self.seed}":{self.count}:1)'
        )
        self.lines.append(f"vector.print {value} : f32")
        if source.is_on_device:
            self.syncs.append(f"p{self.seed}:{self.count}")

    def compute(self, known, depth):
        left, right = self.pick(known), self.random.choice(known)
        out, result = self.name(), self.name()
        if self.random.random() < 0.3:
            out = left.name
        else:
            self.lines.append(f"{out} = tensor.empty() : {T}")
        self.lines.append(
            f"{result} = linalg.add ins({left.name}, {right.name} : {T}, {T})"
            f" outs({out} : {T}) -> {T}"
        )
        return Tensor(result, True)

    def call(self, known, depth):
        result, callee = self.name(), f"@f{self.seed}_{self.count}"
        self.functions.append(
            f"func.func private {callee}(%a: {T}) -> {T} {{\n"
            f"%e = tensor.empty() : {T}\n"
            f"%r = linalg.exp ins(%a : {T}) outs(%e : {T}) -> {T}\nreturn %r : {T}\n}}"
        )
        self.lines.append(
            f"{result} = func.call {callee}({self.pick(known).name}) : ({T}) -> {T}"
        )
        return Tensor(result, True)

    def loop(self, known, depth):
        result, carried, index = self.name(), self.name(), self.name()
        self.lines.append(
            f"{result} = scf.for {index} = %c1 to %n step %c1 "
            f"iter_args({carried} = {self.pick(known).name}) -> {T} {{"
        )
        self.add_region([*known, Tensor(carried, True)], depth)
        self.lines.append("}")
        return Tensor(result, True)

    def branch(self, known, depth):
        result = self.name()
        self.lines.append(f"{result} = scf.if %flag -> {T} {{")
        self.add_region(list(known), depth)
        self.lines.append("} else {")
        self.add_region(list(known), depth)
        self.lines.append("}")
        return Tensor(result, True)

    def add_region(self, known, depth):
        self.add_block(known, depth + 1)
        self.lines.append(f"scf.yield {self.pick(known).name} : {T}")

    def add_block(self, known, depth):
        steps = [self.read, self.read, self.compute, self.compute, self.call]
        steps += [self.loop, self.branch] * (depth < 2)
        for _ in range(self.random.randint(2, 8 - 2 * depth)):
            if made := self.random.choice(steps)(known, depth):
                known.append(made)

    def __str__(self):
        return join(
            [
                *self.functions,
                f"func.func @p{self.seed}(%x: {T}, %y: {T}, %n: index, %flag: i1) {{",
                "%c1 = arith.constant 1 : index",
                f"%table = arith.constant dense<2.0> : {T}",
                *self.lines,
                "return\n}",
            ]
        )


def check(programs):
    expected = join(sorted(x for program in programs for x in program.syncs))
    text = join(programs)
    for stage, passes in STAGES.items():
        text = opt(text, passes)
        report = json.loads(run("sonde", "check", "-", "--format=json", text=text))
        found = sorted(f"{x['file']}:{x['line']}" for x in report["syncs"])
        expect_same(expected, join(found), f"other syncs on {stage}")
    return {"syncs": len(report["syncs"]), "kernels": text.count("gpu.launch_func")}


main(stages=Property(Program, check, count=60, at_least={"syncs": 1, "kernels": 2}))
