#!/usr/bin/env python3
"""Measures `sonde run` beside Thunder, on the traces that Thunder has just run.

It needs PyTorch and Thunder. A step is a forward and a backward.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import thunder
import torch
from gpt import make_gpt
from thunder.dev_utils.debug_transform import debug_execution_trace
from torch import Tensor

BUILD = Path(os.environ.get("SONDE_BUILD_DIR", Path(__file__).parents[1] / "build"))


def check_for_nan(
    symbol: object, output: object, *args: object, **kwargs: object
) -> str:
    """What a user of Thunder's debug transform writes in place of `--probe nan`."""
    values = output if isinstance(output, tuple | list) else [output]
    tensors = (value for value in values if isinstance(value, Tensor))
    return "NaN" if any(tensor.isnan().any() for tensor in tensors) else ""


class Case:
    def __init__(self, folder: Path, build: Path, batch: int, *sizes: int) -> None:
        self.tokens = torch.randint(sizes[0], (batch, sizes[1]))
        model = make_gpt(*sizes)
        self.jitted = thunder.jit(model)
        self.checked = debug_execution_trace(thunder.jit(model), None, check_for_nan)
        self.inputs: list[Tensor] = []
        self.first_call = self.step(self.jitted)

        traces = [
            thunder.last_traces(self.jitted)[-1],
            thunder.last_backward_traces(self.jitted)[-1],
        ]
        self.ops = sum(
            symbol.sym.name not in ("python_del", "unpack_trivial")
            for trace in traces
            for symbol in trace.bound_symbols
        )
        (folder / "step.py").write_text("\n".join(map(str, traces)))
        data = thunder.compile_data(self.jitted)
        self.inputs = data.get_computation_and_inputs(self.tokens)[1]
        np.savez(folder / "inputs.npz", *(x.detach().numpy() for x in self.inputs))
        self.output = folder / "run"
        self.command: list[str | Path] = [
            build / "bin" / "sonde",
            "run",
            folder / "step.py",
        ]
        self.command += ["--input", folder / "inputs.npz", "-o", self.output]

    def step(self, function: Callable[[Tensor], tuple[Tensor, ...]]) -> float:
        for value in self.inputs:
            value.grad = None
        start = time.perf_counter()
        outputs = function(self.tokens)
        torch.autograd.backward(outputs, [torch.ones_like(out) for out in outputs])
        return time.perf_counter() - start

    def run_thunder(self, repeats: int, *, is_checked: bool) -> float:
        function = self.checked if is_checked else self.jitted
        return statistics.median(self.step(function) for _ in range(repeats))

    def run_sonde(self, *flags: str) -> dict[str, float]:
        start = time.perf_counter()
        subprocess.run([*self.command, *flags], check=True, capture_output=True)
        whole = time.perf_counter() - start
        loss = self.jitted(self.tokens)[1].item()
        if not np.isclose(np.load(self.output / "result_1.npy"), loss, rtol=1e-4):
            raise SystemExit("Sonde and Thunder disagree on the loss")
        seconds = json.loads((self.output / "run.json").read_text())["seconds"]
        return {"whole": whole, **seconds}


def report(title: str, theirs: float, ours: float) -> None:
    print(
        f"{title:<36}{theirs:>10.3f} s{ours:>10.3f} s{ours / theirs:>8.2f}", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=BUILD)
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--repeats", type=int, default=21)
    parser.add_argument("--keep", type=Path, help="a folder for the last trace")
    options = parser.parse_args()

    print(f"{'':<36}{'Thunder':>12}{'Sonde':>12}{'ratio':>8}")
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        case = Case(folder, options.build, 4, 512, 128, 256, 4, 2)
        for threads in options.threads:
            torch.set_num_threads(threads)
            flags = [f"--threads={threads}", f"--repeat={options.repeats}"]
            # The rounds alternate, so that both meet the same machine.
            rounds = [
                (
                    case.run_thunder(options.repeats, is_checked=False),
                    case.run_thunder(options.repeats, is_checked=True),
                    case.run_sonde(*flags)["run"],
                    case.run_sonde(*flags, "--probe=nan")["run"],
                )
                for _ in range(9)
            ]
            theirs, checked, ours, probed = map(
                statistics.median, zip(*rounds, strict=True)
            )
            report(f"gpt_256, a step, threads: {threads}", theirs, ours)
            report("  with a check for NaN", checked, probed)
            costs = f"{checked / theirs:>12.2f}{probed / ours:>12.2f}"
            print(f"{'  the cost of that check':<36}{costs}")
        for name, depth in ("gpt_tiny", 2), ("a deep GPT", 18):
            case = Case(folder, options.build, 2, 40, 8, 16, 2, depth)
            title = f"{name}, {case.ops} ops, first result"
            report(title, case.first_call, case.run_sonde()["whole"])


if __name__ == "__main__":
    main()
