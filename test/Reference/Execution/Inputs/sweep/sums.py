"""Sums round as PyTorch's do on x86, so a difference of them has the same sign."""

import platform
import warnings

import torch
from calls import Call
from cases import make_cases
from judge import run


def run_both(function, *tensors):
    case = next(make_cases("sum", Call(function, tensors, {}), "last"))
    arrays = run(case.traces[0], case.inputs)
    return [(arrays[name], expected) for name, expected in case.expected.items()]


def deviation(x):
    return ((x * x).mean(-1) - x.mean(-1) ** 2).sqrt()


def sums(*tensors):
    return [(x.sum(), x.sum(0), x.sum(1), x.T.sum(0), x.T.mean(1)) for x in tensors]


warnings.simplefilter("ignore")
torch.manual_seed(0)
is_x86 = platform.machine() == "x86_64"

[(actual, expected)] = run_both(deviation, 100 + torch.randn(500, 256) * 0.03)
assert actual.isnan().sum() > 10
assert not is_x86 or torch.equal(actual.isnan(), expected.isnan())

tensors = [torch.randn(shape) for shape in [(7, 6), (300, 45), (3, 20011), (70, 64)]]
for actual, expected in run_both(sums, *tensors, tensors[1].double()):
    tolerance = 0 if is_x86 else 1e-3
    torch.testing.assert_close(actual, expected, rtol=tolerance, atol=tolerance)
