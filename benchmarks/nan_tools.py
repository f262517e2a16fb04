"""Scores tools on the NaN programs. A tool returns the line that it blames, or None."""

import inspect
import re
import warnings
from collections.abc import Callable

import sonde
import torch
from nan_programs import INPUT, PROGRAMS, Program

#: What a tool gives if it finds a NaN but names no line of the program.
NO_LINE = -1


def find_marked_line(program: Program) -> int | None:
    lines, start = inspect.getsourcelines(program)
    marked = (start + i for i, line in enumerate(lines) if line.endswith("# nan\n"))
    return next(marked, None)


def find_line_in(text: str) -> int:
    """Returns the last line of a program that a message names."""
    lines = re.findall(r'nan_programs\.py(?:", line |:)(\d+)', text)
    return int(lines[-1]) if lines else NO_LINE


def run_torch(program: Program) -> None:
    program(torch, torch.tensor(INPUT, requires_grad=True)).backward()


def watch_torch(program: Program) -> int | None:
    with sonde.watch() as watched:
        run_torch(program)
    return watched.first_nan.line if watched.first_nan else None


def detect_anomaly(program: Program) -> int | None:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            with torch.autograd.detect_anomaly():
                run_torch(program)
        except RuntimeError:
            return find_line_in("".join(str(x.message) for x in caught))
    return None


def count_right(tools: dict[str, Callable[[Program], int | None]]) -> None:
    for name, tool in tools.items():
        missed = [x.__name__ for x in PROGRAMS if tool(x) != find_marked_line(x)]
        right = len(PROGRAMS) - len(missed)
        print(f"{name:<28}{right} of {len(PROGRAMS)}  {' '.join(missed)}", flush=True)
