#!/usr/bin/env python3
"""Measures Sonde's passes beside stock mlir-opt, and beside Thunder if installed.

Each figure is the least wall time of several whole processes, run in turn.
"""

import argparse
import importlib.util
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from programs import call_graph, long_function, thunder_trace

BUILD = Path(os.environ.get("SONDE_BUILD_DIR", Path(__file__).parents[1] / "build"))
CHECK = "trace-check-host-sync{level=1}"
ALL_PASSES = f"trace-insert-debug,trace-strip-debug,trace-annotate-unpack,{CHECK}"


def run(command: Sequence[str]) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stderr


def least_seconds(commands: Sequence[Sequence[str]], repeats: int) -> list[float]:
    least = [float("inf")] * len(commands)
    for _ in range(repeats):
        for index, command in enumerate(commands):
            start = time.perf_counter()
            run(command)
            least[index] = min(least[index], time.perf_counter() - start)
    return least


def thunder_seconds_per_op(ops: int, repeats: int) -> float:
    """Times Thunder's own debug transform on the trace that thunder_trace prints."""
    thunder = importlib.import_module("thunder")
    torch = importlib.import_module("torch")
    debug = importlib.import_module("thunder.dev_utils.debug_transform")

    def chain(x: int) -> int:
        for _ in range(ops):
            x = x + 1
        return x

    jitted = thunder.jit(chain)
    jitted(torch.ones(4))
    trace = thunder.last_traces(jitted)[-1]
    transform = debug.DebugTransform(pre_callback=str, post_callback=str)
    least = float("inf")
    for _ in range(repeats):
        start = time.perf_counter()
        transform.transform_trace_post_optimization(trace)
        least = min(least, time.perf_counter() - start)
    return least / ops


class Benchmark:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.repeats: int = options.repeats
        self.build: Path = options.build
        self.source = folder / "input"
        self.output = folder / "output"
        self.stock = [options.mlir_opt, "-o", str(self.output), str(self.source)]

    def with_passes(self, pipeline: str) -> list[str]:
        plugin = self.build / "lib" / "SondePlugin.so"
        return [
            *self.stock,
            f"--load-dialect-plugin={plugin}",
            f"--pass-pipeline=builtin.module({pipeline})",
        ]

    def compare(self, title: str, lines: Iterator[str], pipeline: str) -> None:
        self.source.write_text("\n".join(lines))
        bare = [*self.stock, "--allow-unregistered-dialect"]
        if "1 host sync found" not in run(self.with_passes(pipeline)):
            raise SystemExit(f"{title}: the check did not find the one sync")
        base, ours = least_seconds([bare, self.with_passes(pipeline)], self.repeats)
        print(f"{title:<28}{base:>10.2f} s{ours:>10.2f} s{ours / base:>8.2f}")

    def insert_seconds_per_op(self, ops: int) -> float:
        """Reads the pass's own time, its verification included, from --mlir-timing."""
        text = self.source.with_suffix(".py")
        text.write_text("\n".join(thunder_trace(ops)))
        translate = str(self.build / "bin" / "sonde-translate")
        run([translate, "--import-thunder", str(text), "-o", str(self.source)])
        command = [*self.with_passes("trace-insert-debug"), "--mlir-timing"]
        pattern = re.compile(r"([\d.]+) \( *[\d.]+%\) +InsertDebugPass")
        times = (pattern.findall(run(command))[0] for _ in range(self.repeats))
        return min(map(float, times)) / ops


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=BUILD)
    parser.add_argument("--mlir-opt", default="mlir-opt-22")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--ops", type=int, nargs="+", default=[100_000, 1_000_000])
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        bench = Benchmark(options, Path(folder))
        print(f"{'':<28}{'parse+print':>12}{'with Sonde':>12}{'ratio':>8}")
        for ops in options.ops:
            bench.compare(f"four passes, {ops:,} ops", long_function(ops), ALL_PASSES)
        bench.compare("check, 10,000 functions", call_graph(10_000, 1), CHECK)
        bench.compare("check, 100,000 functions", call_graph(100_000, 1), CHECK)
        bench.compare("check, 2^40 paths", call_graph(41, 2), CHECK)
        ours = bench.insert_seconds_per_op(options.ops[0])

    print(f"\ninserting probes: {ours * 1e6:.2f} us an op")
    if importlib.util.find_spec("thunder"):
        theirs = thunder_seconds_per_op(1000, options.repeats)
        print(
            f"Thunder: {theirs * 1e6:.1f} us an op, {theirs / ours:.0f} times as long"
        )
    else:
        print("Thunder is not installed, so its transform is not timed")


if __name__ == "__main__":
    main()
