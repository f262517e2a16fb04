"""Calls of PyTorch's functions, taken from the OpInfo samples of its own tests."""

import operator
import random
from dataclasses import dataclass, replace

import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.testing._internal.opinfo.core import (
    BinaryUfuncInfo,
    SampleInput,
    UnaryUfuncInfo,
)
from torch.utils._pytree import tree_leaves, tree_map_only

# Their results are random numbers or uninitialised memory.
UNREPEATABLE = "rand", "dropout", "empty", "bernoulli", "multinomial", "normal", "rrelu"
UNREPEATABLE += "uniform", "exponential", "cauchy", "geometric", "fractional", "resize"
# `topk` may give any of several equal elements, and the other gives no tensor.
WITHOUT_ONE_ANSWER = "topk", "broadcast_shapes"
MAX_ELEMENTS = 4096
WIDE = 400


@dataclass
class Call:
    function: object
    args: tuple
    kwargs: dict
    is_elementwise: bool = False

    @property
    def tensors(self):
        return list(filter(torch.is_tensor, tree_leaves((self.args, self.kwargs))))

    def with_tensors(self, change):
        args, kwargs = tree_map_only(torch.Tensor, change, (self.args, self.kwargs))
        return replace(self, args=args, kwargs=kwargs)

    def as_function(self):
        """Returns a function of the tensors, plain enough for Thunder to trace."""
        names, constants = [], {"function": self.function}

        def spell(value):
            if torch.is_tensor(value):
                names.append(f"a{len(names)}")
                return names[-1]
            if type(value) in (tuple, list):
                parts = "".join(f"{spell(part)}, " for part in value)
                return f"[{parts}]" if type(value) is list else f"({parts})"
            constants[name := f"c{len(constants)}"] = value
            return name

        parts = [spell(value) for value in self.args]
        parts += [f"{key}={spell(value)}" for key, value in self.kwargs.items()]
        text = f"def call({', '.join(names)}): return function({', '.join(parts)})"
        exec(text, constants)
        return constants["call"]


def list_ops():
    return {
        op.full_name: op
        for op in op_db
        if not any(word in op.name for word in UNREPEATABLE)
        and op.name not in WITHOUT_ONE_ANSWER
    }


def get_function(op):
    """Leaves out the wrapper that seeds the generator, which Thunder cannot trace."""
    if hasattr(op.op, "__code__") and "wrapper_set_seed" in op.op.__code__.co_names:
        return operator.attrgetter(op.name)(torch)
    return op.op


def is_usable(call):
    return call.kwargs.get("dropout_p", 0) == 0 and all(
        x.layout == torch.strided
        and x.numel() <= MAX_ELEMENTS
        and x.dtype != torch.complex32
        for x in call.tensors
    )


def to_call(op, sample):
    is_elementwise = isinstance(op, (UnaryUfuncInfo, BinaryUfuncInfo))
    args = (sample.input, *sample.args)
    return Call(get_function(op), args, dict(sample.kwargs), is_elementwise)


def emptied(call):
    """Takes all rows out of the first tensor, and of those as long as it."""
    rows = call.tensors[0].shape[:1]
    return call.with_tensors(lambda x: x[:0] if x.ndim and x.shape[:1] == rows else x)


def widened(call):
    """Gives an elementwise call room for every pair of special values."""
    return call.with_tensors(lambda x: x.flatten()[:1].repeat(WIDE))


def with_numbers(call):
    for number in 1000, 1e5, 2.5, float("inf"), 0:
        yield replace(call, args=(call.args[0], number))


def list_mistakes(op):
    try:
        return [error.sample_input for error in op.error_inputs("cpu")]
    except Exception:
        return []


def list_calls(op, dtype, seed):
    """Returns the op's samples in a seeded order, with forms that they lack."""
    torch.manual_seed(seed)
    samples = list(op.sample_inputs("cpu", dtype))
    calls = [to_call(op, x) for x in samples if isinstance(x, SampleInput)]
    calls = list(filter(is_usable, calls))
    generator = random.Random(f"{seed} {op.full_name} {dtype}")
    generator.shuffle(calls)

    full = [x for x in calls if x.tensors and all(y.numel() for y in x.tensors)]
    extra = [emptied(call) for call in full[:1]]
    if full and full[0].is_elementwise:
        calls.insert(0, widened(full[0]))
        if isinstance(op, BinaryUfuncInfo):
            extra += with_numbers(calls[0])
    if op.inplace_variant and full:
        extra.append(replace(full[0], function=op.inplace_variant))
    if dtype == torch.float32:
        mistakes = [to_call(op, sample) for sample in list_mistakes(op)]
        extra += [x for x in mistakes if is_usable(x) and "out" not in x.kwargs][:4]
    generator.shuffle(extra)
    return calls, extra
