"""Checks the watch of PyTorch, eager or compiled.

Usage: pytorch.py host | device | compiled
"""

import sys
import warnings

import sonde
import torch
from sonde._torch import sights
from suite import check_back_end


class Ops:
    neg, sqrt, exp, sum = torch.neg, torch.sqrt, torch.exp, torch.sum
    add, sub, mul, div, where = torch.add, torch.sub, torch.mul, torch.div, torch.where

    @staticmethod
    def is_positive(x):
        return x > 0

    @staticmethod
    def call(function, x):
        return function(x)

    @staticmethod
    def loop(count, step, x):
        for _ in range(count):
            x = step(x)
        return x


def run(function, array, folder):
    # Only a summary's program is measured, as that changes how a graph is probed.
    probes = ["nan", "stats"] if function.__name__ == "summarized" else ["nan"]
    if sys.argv[1] == "compiled":
        function = torch.compile(function, dynamic=False)
    sonde.watch(function, probes=probes, run=folder)(Ops, torch.from_numpy(array))


warnings.simplefilter("ignore", sonde.NanWarning)
torch._dynamo.config.recompile_limit = 99
if sys.argv[1] == "device":
    sights.HOST_DEVICES = frozenset()
check_back_end(run)
