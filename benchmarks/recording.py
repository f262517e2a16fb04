#!/usr/bin/env python3
"""Measures what `sonde.check` adds to an eager run, with the check itself.

It needs PyTorch and the `sonde` package.
"""

import statistics
import time
import warnings
from collections.abc import Callable

import sonde
import torch
from watching import Transformer


def measure(run: Callable[[], object]) -> tuple[float, float, float]:
    """Returns the seconds of a plain run, a recorded one, and a whole check."""
    times = [time.perf_counter()]
    run()
    times.append(time.perf_counter())
    with sonde.check(level=1):
        run()
        times.append(time.perf_counter())
    times.append(time.perf_counter())
    return times[1] - times[0], times[2] - times[1], times[3] - times[1]


def train(
    model: torch.nn.Module, get_loss: Callable[[], torch.Tensor], steps: int
) -> Callable[[], None]:
    optimizer = torch.optim.AdamW(model.parameters())

    def run() -> None:
        for _ in range(steps):
            optimizer.zero_grad()
            get_loss().backward()
            optimizer.step()

    return run


def main() -> None:
    warnings.simplefilter("ignore", sonde.HostSyncWarning)
    wide, tokens = Transformer(512, 256), torch.randint(512, (8, 128))
    layers = torch.nn.Linear(32, 64), torch.nn.ReLU(), torch.nn.Linear(64, 8)
    mlp, x = torch.nn.Sequential(*layers), torch.randn(16, 32)
    runs = {
        "small MLP, 100 steps": train(mlp, lambda: mlp(x).square().mean(), 100),
        "Width 256, 1 step": train(wide, lambda: wide(tokens), 1),
        "Width 256, 5 steps": train(wide, lambda: wide(tokens), 5),
    }
    for title, run in runs.items():
        rounds = [measure(run) for _ in range(11)]
        plain, recorded, whole = map(statistics.median, zip(*rounds, strict=True))
        print(
            f"{title:<24}eager {plain * 1e3:5.1f} ms, recorded {recorded / plain:.2f} "
            f"times as long, and {whole / plain:.2f} with the check"
        )


if __name__ == "__main__":
    main()
