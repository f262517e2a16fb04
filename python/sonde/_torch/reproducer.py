"""Prints a script that runs the guilty op again, on the operands that were stored."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import torch

from .dataflow import Statement

_SCRIPT = '''"""Runs the op that made the NaN again, on the CPU."""

from pathlib import Path

import numpy as np
import torch


def load(index, dtype):
    """NumPy holds only the bits of some types."""
    array = np.load(Path(__file__).with_name(f"arg{{index}}.npy"))
    return torch.from_numpy(array).view(dtype)


result = torch.ops.{operator}({arguments})
print(result)
'''


def _print(argument: Any, indices: Iterator[int] | None) -> str:
    if type(argument) is list:
        return f"[{', '.join(_print(item, indices) for item in argument)}]"
    if type(argument) is tuple and indices:
        return f"load({next(indices)}, {argument[4]})"
    if type(argument) is tuple:
        return f"torch.empty({list(argument[2])}, dtype={argument[4]})"
    if isinstance(argument, float) and not math.isfinite(argument):
        return f"float('{argument}')"
    if isinstance(argument, torch.device):
        return "'cpu'"
    return "None" if isinstance(argument, torch.Generator) else repr(argument)


def print_reproducer(statement: Statement) -> str | None:
    """Returns None unless each operand could be kept."""
    event = statement.event
    sights = [statement.get_sight(operand) for operand in statement.operands]
    if (
        not event.op.name.startswith("aten.")
        or event.op.function is None
        or event.op.is_for_each
        or any(sight is None or sight.copy is None for sight in sights)
    ):
        return None
    indices = itertools.count()
    arguments = []
    for slot, argument in event.list_arguments():
        text = _print(argument, None if slot in event.op.unread else indices)
        arguments.append(f"{slot}={text}" if isinstance(slot, str) else text)
    return _SCRIPT.format(operator=event.op.function, arguments=", ".join(arguments))
