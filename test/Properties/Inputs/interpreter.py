"""Runs a generated program, and notes each read of data by the host.

It knows where each value is on the one path that it takes, and nothing of Sonde's
rules. Indices are computed. Floats are not, so comparing them is a coin toss.
"""

import operator
import random
from dataclasses import dataclass

from ir import INDEX, SCALARS

INTEGER_OPS = {
    "arith.addi": operator.add,
    "arith.subi": operator.sub,
    "arith.cmpi": operator.lt,
}
# These bring the data of their first operand to the host.
READS = ["tensor.extract", "memref.load", "memref.copy", "Tensor.item", "Tensor.cpu"]
MAX_STEPS = 5000


@dataclass(frozen=True)
class Data:
    """A tensor or a buffer. A sequence is a list, and a scalar a number or None."""

    on_device: bool


class OutOfSteps(Exception):
    pass


def any_on_device(values):
    return any(isinstance(value, Data) and value.on_device for value in values)


class Interpreter:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.device_reads, self.host_reads = set(), set()
        self.steps = 0

    def run(self, entry):
        self.steps = 0
        try:
            self.call(entry, [self.input_for(value) for value in entry.arguments])
        except OutOfSteps:
            return

    def input_for(self, argument):
        if argument.type in SCALARS:
            return self.random.randrange(4) if argument.type == INDEX else None
        return Data(on_device=argument.placement != "host")

    def call(self, function, arguments):
        return self.run_block(function.blocks[0], arguments, {})

    def run_block(self, block, arguments, frame):
        """Follows branches from `block`, and returns what is yielded or returned."""
        while True:
            frame.update(zip(block.arguments, arguments, strict=True))
            *ops, last = block.ops
            for op in ops:
                self.steps += 1
                if self.steps > MAX_STEPS:
                    raise OutOfSteps
                results = self.execute(op, [frame[v] for v in op.operands], frame)
                frame.update(zip(op.results, results, strict=True))
            operands = [frame[value] for value in last.operands]
            if not last.name.startswith("cf."):
                return operands
            block, passed = last.detail[last.name == "cf.cond_br" and not operands[0]]
            arguments = [frame[value] for value in passed]

    def execute(self, op, operands, frame):
        match op.name:
            case "func.call":
                return self.call(op.detail, operands)
            case "scf.if":
                return self.run_block(op.regions[not operands[0]], [], frame)
            case "scf.index_switch":
                return self.run_block(op.regions[operands[0] != 0], [], frame)
            case "scf.for":
                state = operands[3:]
                for counter in range(*operands[:3]):
                    state = self.run_block(op.regions[0], [counter, *state], frame)
                return state
            case "scf.while":
                while True:
                    more, *state = self.run_block(op.regions[0], operands, frame)
                    if not more:
                        return state
                    operands = self.run_block(op.regions[1], state, frame)
            case "npu.scope":
                return self.run_block(op.regions[0], operands, frame)
            case "linalg.generic":
                # The body runs where its data is, so the host reads nothing.
                used = [v for inner in op.regions[0].ops for v in inner.operands]
                return [Data(any_on_device(operands + [frame.get(v) for v in used]))]
        return self.compute(op, operands)

    def compute(self, op, operands):
        name = op.detail if op.name == "trace.symbol" else op.name
        if name in READS:
            (self.device_reads if operands[0].on_device else self.host_reads).add(op)
        if name in INTEGER_OPS:
            return [INTEGER_OPS[name](*operands)]
        match name:
            case "arith.constant" if op.results[0].type in SCALARS:
                return [op.detail]
            case "arith.cmpf":
                return [self.random.random() < 0.5]
            case "arith.select":
                return [operands[1] if operands[0] else operands[2]]
            case "trace.pack_sequence":
                return [operands]
            case "trace.unpack_sequence":
                return operands[0]
            case "gpu.alloc" | "Tensor.cuda":
                return [Data(on_device=True)]
            case "Tensor.cpu":
                return [Data(on_device=False)]
        data = Data(any_on_device(operands))
        return [None if result.type in SCALARS else data for result in op.results]
