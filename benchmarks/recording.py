#!/usr/bin/env python3
"""Measures what `sonde.check` adds to an eager run of a GPT.

It needs PyTorch and the `sonde` package.
"""

import statistics
import time
import warnings
from collections.abc import Callable

import sonde
import torch
from gpt import make_gpt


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


def main() -> None:
    warnings.simplefilter("ignore", sonde.HostSyncWarning)
    model = make_gpt(512, 128, 256, 4, 2)
    tokens = torch.randint(512, (4, 128))
    runs = {
        "gpt_256, forward": lambda: model(tokens),
        "gpt_256, forward and backward": lambda: model(tokens)[1].backward(),
    }
    for title, run in runs.items():
        rounds = [measure(run) for _ in range(31)]
        plain, recorded, whole = map(statistics.median, zip(*rounds, strict=True))
        print(
            f"{title:<32}eager {plain * 1e3:5.1f} ms, recorded {recorded / plain:.2f} "
            f"times as long, and {whole / plain:.2f} with the check"
        )


if __name__ == "__main__":
    main()
