#!/usr/bin/env python3
"""Measures how time and memory grow when an input is ten times as large."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import programs

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("SONDE_BUILD_DIR", ROOT / "build"))
PASSES = (
    "sonde-opt input -o output --trace-annotate-unpack --trace-insert-debug "
    "--trace-check-host-sync=level=1 --trace-strip-debug"
)
IMPORT = "sonde-translate --import-thunder input -o imported"
EXPORT = "sonde-translate --export-thunder imported -o output"
STEP = f"{IMPORT} && {PASSES.replace('input', 'imported')} && {EXPORT}"
RUN = "sonde run input --random-inputs -o run"

Writer = Callable[[int], object]


def text(make: Callable[[int], Iterator[str]]) -> Writer:
    def write(size: int) -> None:
        with open("input", "w") as file:
            file.writelines(line + "\n" for line in make(size))

    return write


def write_runs(probes: int) -> None:
    """The second run differs in half of its values."""
    script = ROOT / "test/Verdict/Report/Inputs/write_run.py"
    for arguments in ["a"], ["b", str(probes // 2)]:
        subprocess.run([sys.executable, script, str(probes), *arguments], check=True)


CASES: list[tuple[str, int, Writer, str]] = [
    ("four passes, ops", 10**6, text(programs.long_function), PASSES),
    ("check a trace, ops", 10**6, text(programs.thunder_trace), "sonde check input"),
    ("import to export, unpacked", 10**5, text(programs.wide_step), STEP),
    ("compile and run, ops", 10**5, text(programs.wide_step), RUN),
    ("NaN check, hits", 10**8, text(programs.probed_loop), f"{RUN} --probe nan"),
    ("report, probes", 10**5, write_runs, "sonde report a --format html"),
    ("diff, probes", 10**5, write_runs, "sonde diff a b; test $? = 1"),
]


def measure(command: str) -> tuple[float, float]:
    """Returns the seconds, and the peak of the largest process in MB."""
    start = time.perf_counter()
    with open("log", "w") as log:
        shell = subprocess.Popen(command, shell=True, stdout=log, stderr=log)
        _, status, usage = os.wait4(shell.pid, 0)
    if status:
        raise SystemExit(f"{command} failed:\n{Path('log').read_text()[-2000:]}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=BUILD)
    parser.add_argument("--only", default="", help="a part of a case's title")
    options = parser.parse_args()
    os.environ["PATH"] = f"{options.build.resolve() / 'bin'}:{os.environ['PATH']}"

    print(f"{'':<40}{'time':>9}{'growth':>8}{'memory':>11}{'growth':>8}")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for title, size, write, command in CASES:
            if options.only not in title:
                continue
            figures: list[float] = []
            for count in size // 10, size:
                write(count)
                figures += measure(command)
            few_seconds, few_mb, seconds, mb = figures
            print(
                f"{title:<28}{size:>12,}{seconds:>7.1f} s{seconds / few_seconds:>8.1f}"
                f"{mb:>8.0f} MB{mb / few_mb:>8.1f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
