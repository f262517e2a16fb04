#!/usr/bin/env python3
"""Measures the built-in probes beside PyTorch's reductions and Thunder's callbacks.

It needs PyTorch and Thunder. Everything runs on one core.
"""

import json
import statistics
import subprocess
import timeit
from collections.abc import Callable
from pathlib import Path

import thunder
import torch
from running import BUILD, check_for_nan
from thunder.dev_utils.debug_transform import debug_execution_trace

BYTES = 256 << 20
OPS = 200


def time_sonde(benchmark: Path) -> dict[str, float]:
    flags = "repetitions=5", "enable_random_interleaving=true", "format=json"
    command = [str(benchmark), *(f"--benchmark_{flag}" for flag in flags)]
    output = subprocess.run(command, check=True, capture_output=True).stdout
    return {
        row["run_name"]: row["real_time"] * 1e-9
        for row in json.loads(output)["benchmarks"]
        if row.get("aggregate_name") == "median"
    }


def median_seconds(run: Callable[[], object], calls: int = 1) -> float:
    run()
    return statistics.median(timeit.repeat(run, number=calls, repeat=5)) / calls


def time_reductions() -> float:
    x = torch.rand(BYTES // 4)
    return median_seconds(
        lambda: (x.isnan().sum(), x.isinf().sum(), x.aminmax(), torch.std_mean(x))
    )


def time_callback() -> float:
    def chain(x: torch.Tensor) -> torch.Tensor:
        for _ in range(OPS):
            x = x + 1
        return x

    x, plain = torch.ones(4), thunder.jit(chain)
    checked = debug_execution_trace(thunder.jit(chain), None, check_for_nan)
    added = median_seconds(lambda: checked(x), 20) - median_seconds(
        lambda: plain(x), 20
    )
    return added / OPS


def main() -> None:
    torch.set_num_threads(1)
    seconds = time_sonde(BUILD / "bin" / "sonde-benchmark")
    seconds["256 MB: PyTorch's four reductions"] = time_reductions()
    seconds["a hit: Thunder's callback"] = time_callback()
    for name, taken in sorted(seconds.items()):
        if name.startswith("a hit"):
            print(f"{name:<36}{taken * 1e9:>8.1f} ns")
        else:
            share = seconds["256 MB: vector sum"] / taken
            print(f"{name:<36}{BYTES / taken / 1e9:>8.1f} GB/s, {share:.0%} of a sum")


if __name__ == "__main__":
    main()
