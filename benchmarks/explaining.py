"""Counts the lines that wait which `sonde.check` and `torch._dynamo.explain` name.

A line that would wait on a GPU ends in `# sync`. Dynamo looks for graph breaks and not
for waits, but those are what its users have.
"""

import inspect
import time
from collections.abc import Callable
from typing import Any

import sonde
import torch
from torch import Tensor

Program = Callable[[Tensor], Any]


def logged_loss(x: Tensor) -> Any:
    loss = x.square().mean()
    return loss, loss.item()  # sync


def early_exit(x: Tensor) -> Any:
    if x.isnan().any():  # sync
        return x
    return x * 2


def masked_mean(x: Tensor) -> Any:
    kept = x[x > 0]  # sync
    return kept.mean()


def expert_counts(x: Tensor) -> Any:
    chosen = x.argmax(-1)
    counts = torch.bincount(chosen)  # sync
    return counts.tolist()  # sync


def constant_table(x: Tensor) -> Any:
    table = torch.tensor([1.0, 2.0, 3.0, 4.0], device=x.device)  # sync
    return x * table


def downloaded(x: Tensor) -> Any:
    return x.relu().cpu()  # sync


def solved(x: Tensor) -> Any:
    return torch.linalg.inv(x)  # sync


def host_counter(x: Tensor) -> Any:
    step = torch.zeros((), device="cpu") + 1
    return x * 0.9 ** step.item()


def printing(x: Tensor) -> Any:
    print(end="")
    return torch.where(x > 0, x, 0).sum()


PROGRAMS: list[Program] = [
    logged_loss,
    early_exit,
    masked_mean,
    expert_counts,
    constant_table,
    downloaded,
    solved,
    host_counter,
    printing,
]


def list_marked_lines(program: Program) -> set[int]:
    lines, start = inspect.getsourcelines(program)
    return {start + i for i, line in enumerate(lines) if line.endswith("# sync\n")}


def check(program: Program, x: Tensor) -> set[int]:
    return {sync.line for sync in sonde.check(program, x, level=1) if sync.line}


def explain(program: Program, x: Tensor) -> set[int]:
    reasons = torch._dynamo.explain(program)(x).break_reasons
    return {reason.user_stack[-1].lineno for reason in reasons}


def main() -> None:
    x = torch.eye(4) + 0.1
    marked = set().union(*map(list_marked_lines, PROGRAMS))
    for name, tool in ("sonde.check", check), ("torch._dynamo.explain", explain):
        tool(PROGRAMS[0], x)
        start = time.perf_counter()
        found = set().union(*(tool(program, x) for program in PROGRAMS))
        print(
            f"{name:<24}{len(found & marked)} of {len(marked)} lines, "
            f"{len(found - marked)} false alarms, {time.perf_counter() - start:.1f} s"
        )


if __name__ == "__main__":
    main()
