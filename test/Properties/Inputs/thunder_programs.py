"""Generates a Thunder forward, and at times its backward, as Thunder prints them."""

import itertools
import random
from dataclasses import dataclass

from thunder_literals import random_arguments

PREAMBLE = """\
# Constructed by Delete Last Used (took 0 milliseconds)
import torch
from thunder.executors.torchex import no_autocast

@torch.no_grad()
@no_autocast"""
SOURCES = ["y = f(x)", 'z = g(y)  # "why": 7:', "return 模型(x) @ w", "..."]


@dataclass(frozen=True)
class Tensor:
    name: str
    device: str
    dtype: str
    shape: tuple

    def __str__(self):
        return self.name

    def comment(self):
        return f'# {self.name}: "{self.device} {self.dtype}{list(self.shape)}"'


def listed(values):
    return ", ".join(map(str, values))


def as_tuple(values):
    return f"({listed(values)}{',' * (len(values) == 1)})"


class Trace:
    def __init__(self, seed, features):
        self.random = random.Random(seed)
        self.device = self.random.choice(["cpu", "cuda:0"])
        self.numbers = itertools.count()
        self.lines, self.live = [], []
        self.has_sources, self.last_source = True, None
        self.unary_names = ["neg", "abs", "sqrt"]
        self.unary_names += ["exp", "tanh", "log1p"] * ("libm" in features)
        self.calls = [self.unary, self.binary, self.binary, self.scale, self.where]
        self.calls += [self.matmul, self.total, self.transpose, self.split, self.fusion]
        self.calls += [self.narrow_and_widen]
        self.calls += [self.opaque, self.opaque, self.item] * (
            "unregistered" in features
        )

    def tensor(self, shape, dtype="f32"):
        return Tensor(f"t{next(self.numbers)}", self.device, dtype, tuple(shape))

    def pick(self, shape=None):
        found = [each for each in self.live if shape in (None, each.shape)]
        return self.random.choice(found[-3:] if self.random.random() < 0.6 else found)

    def write(self, line, depth=0):
        self.lines.append("  " * (depth + 1) + "# " * (depth > 0) + line)

    def assign(self, result, *calls, depth=0):
        """Writes a call, and each further one as the decomposition of the last."""
        for level, call in enumerate(calls, depth):
            self.write(f"{result} = {call}  {result.comment()}", level)
        return result

    def source(self, line=None):
        """Thunder gives a call's source unless the statement before it has the same."""
        line = line or self.random.randint(15, 25)
        if self.has_sources and line != self.last_source:
            self.lines.append("")
            self.write(
                f"# models/model.py:{line}: \t    {SOURCES[line % len(SOURCES)]}"
            )
        self.last_source = line

    def symbol(self, result, name, arguments, prim=None):
        self.source()
        calls = [f"torch.{name}({arguments})", f"ltorch.{name}({arguments})"]
        return self.assign(result, *calls, f"prims.{prim or f'{name}({arguments})'}")

    def unary(self):
        x, name = self.pick(), self.random.choice(self.unary_names)
        if name in ("sqrt", "log1p") and self.random.random() < 0.9:
            x = self.symbol(self.tensor(x.shape), "abs", x)
        return [self.symbol(self.tensor(x.shape), name, x)]

    def binary(self):
        x, name = self.pick(), self.random.choice(["add", "sub", "mul"])
        both = f"{x}, {self.pick(x.shape)}"
        arguments = both + ", alpha=1" * (name != "mul")
        return [self.symbol(self.tensor(x.shape), name, arguments, f"{name}({both})")]

    def scale(self):
        x, number = self.pick(), self.random.choice([3, -7, 0.1, 1e-05])
        prim = f"div({x}, {float(number)})"
        return [
            self.symbol(self.tensor(x.shape), "true_divide", f"{x}, {number}", prim)
        ]

    def where(self):
        x = self.pick()
        mask = self.symbol(self.tensor(x.shape, "b8"), "gt", f"{x}, 0.0")
        arguments = f"{mask}, {x}, {self.pick(x.shape)}"
        return [self.symbol(self.tensor(x.shape), "where", arguments)]

    def matmul(self):
        x = self.pick()
        (y,) = self.transpose(self.pick(x.shape))
        return [self.symbol(self.tensor([x.shape[0]] * 2), "matmul", f"{x}, {y}")]

    def transpose(self, x=None):
        x = x or self.pick()
        result, prim = self.tensor(x.shape[::-1]), f"transpose({x}, (1, 0))"
        return [self.symbol(result, "permute", f"{x}, (1, 0)", prim)]

    def total(self):
        x = self.pick()
        sums, arguments = self.tensor(x.shape[:1]), f"{x}, (1,), False, dtype=None"
        self.symbol(sums, "sum", arguments, f"sum({x}, (1,))")
        prim = f"broadcast_in_dim({sums}, {list(x.shape)}, [0])"
        self.source()
        return [self.assign(self.tensor(x.shape), f"prims.{prim}")]

    def narrow_and_widen(self):
        x = self.pick()
        dtype, name = self.random.choice([("bf16", "bfloat16"), ("f16", "float16")])
        convert = "convert_element_type({}, dtypes.{})".format
        narrow, square = self.tensor(x.shape, dtype), self.tensor(x.shape, dtype)
        self.symbol(narrow, "to", f"{x}, torch.{name}", convert(x, name))
        self.symbol(square, "mul", f"{narrow}, {narrow}")
        wide, prim = self.tensor(x.shape), convert(square, "float32")
        return [self.symbol(wide, "to", f"{square}, torch.float32", prim)]

    def split(self):
        x = self.pick()
        rows, columns = x.shape
        parts = [self.tensor([1, columns]) for _ in range(rows)]
        self.source()
        self.write(f"[{listed(parts)}] = torch.split({x}, 1, 0)")
        self.write(f"[{listed(parts)}] = ltorch.split({x}, 1, 0)", 1)
        for row, part in enumerate(parts):
            bounds = f"[{row}, 0], [{row + 1}, {columns}], [1, 1]"
            self.assign(part, f"prims.slice_prim({x}, {bounds})", depth=2)
        return parts[-1:]

    def fusion(self):
        x = self.pick()
        square, result = self.tensor(x.shape), self.tensor(x.shape)
        self.source()
        self.write(f"[{result}] = nvFusion{next(self.numbers)}({x})")
        self.assign(square, f"ltorch.mul({x}, {x})", f"prims.mul({x}, {x})", depth=1)
        self.assign(result, f"prims.add({square}, {x})", depth=1)
        return [result]

    def opaque(self):
        """A call that can be read and written, but not run."""
        callee = self.random.choice(["my_op", "Tensor.view", "lib.ops.conv2d"])
        call = f"{callee}({random_arguments(self.random, self.live)})"
        self.source()
        if self.random.random() < 0.3:
            self.write(call)
            return []
        return [self.assign(self.tensor(self.pick().shape), call)]

    def item(self):
        x, name = self.pick(), f"f{next(self.numbers)}"
        self.source()
        for depth, module in enumerate(["Tensor", "ltorch", "prims"]):
            self.write(f'{name} = {module}.item({x})  # {name}: "float ?"', depth)
        return []

    def define(self, name, parameters):
        self.lines += [PREAMBLE, f"def {name}({listed(parameters)}):"]

    def unpack(self, sequence, elements):
        self.write(f"{listed(elements)}, = {sequence}")
        for element in elements:
            is_tensor = isinstance(element, Tensor)
            self.write(element.comment() if is_tensor else f'# {element}: "Collection"')
        self.write(f"clear_mutable_collection({sequence})")
        self.write(f"del {sequence}")

    def grow(self, count):
        for _ in range(count):
            results = self.random.choice(self.calls)()
            self.live += results
            if len(self.live) > 4 and self.random.random() < 0.4:
                self.write(f"del {self.live.pop(self.random.randrange(3))}")
                self.last_source = None

    def forward(self, size):
        shape = self.random.choices([2, 3, 4], k=2)
        inputs = [self.tensor(shape) for _ in range(3)]
        self.define("computation", inputs)
        for tensor in inputs:
            self.write(tensor.comment())
        # A selector that matches nothing is an error, so every trace has this call.
        self.source(1)
        both = listed(inputs[:2])
        calls = [f"{module}.add({both})" for module in ("torch", "ltorch", "prims")]
        self.live = [self.assign(self.tensor(shape), *calls)]
        self.live.append(self.symbol(self.tensor(shape), "neg", inputs[2]))
        self.grow(size)
        return inputs

    def backward(self, saved, outputs, size):
        self.lines.append("")
        self.has_sources = False
        self.define("backward_fn", ["saved_for_backward", "cotangents"])
        self.write('# saved_for_backward: "Collection"')
        self.write('# cotangents: "Collection"')
        cotangents = [self.tensor(output.shape) for output in outputs]
        self.unpack("saved_for_backward", ["C0", "C1"])
        self.unpack("cotangents", cotangents)
        self.unpack("C0", saved)
        self.live = saved + cotangents
        self.grow(size)
        self.write(f"return {as_tuple([None, *self.live[-2:]])}")


def generate_thunder(seed, features=(), size=10):
    """`libm` adds functions such as exp, and `unregistered` unknown calls."""
    trace = Trace(seed, features)
    # A backward finds its forward by the names of what is saved.
    trace.numbers = itertools.count(seed * 1000)
    inputs = trace.forward(size)
    outputs = trace.live[-4:]
    if trace.random.random() < 0.5:
        trace.write(f"return {as_tuple(outputs)}")
    else:
        saved, flat = trace.live[:3], as_tuple(outputs)
        trace.write(
            f"return {{'output': {flat}, 'flat_args': [{listed(inputs)}], "
            f"'flat_output': {flat}}}, ({as_tuple(saved)}, ())"
        )
        trace.backward(saved, outputs, size // 2)
    return "\n".join(trace.lines) + "\n"
