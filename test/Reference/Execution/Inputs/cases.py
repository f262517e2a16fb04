"""Runs recorded cases with `sonde run`, and compares the results.

An archive holds, for each case, `CASE/trace/STAGE` (text), `CASE/input/NAME` and
`CASE/expected/NAME`. bf16 is stored as its bits.

Usage: cases.py ARCHIVE WORK_FOLDER [--probed] [PATTERN]
"""

import fnmatch
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

# Relative and absolute. The narrow types get two units in their last place.
TOLERANCES = {
    "float64": (1e-9, 1e-12),
    "float32": (1e-4, 1e-5),
    "complex64": (1e-4, 1e-5),
    "float16": (2e-3, 1e-4),
    "uint16": (1.6e-2, 1e-3),
}


def widen(array):
    if array.dtype == np.uint16:
        return (array.astype(np.uint32) << 16).astype(np.uint32).view(np.float32)
    return array


def describe_difference(actual, expected):
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return f"{actual.dtype}{actual.shape}, not {expected.dtype}{expected.shape}"
    if expected.dtype.name in TOLERANCES:
        rtol, atol = TOLERANCES[expected.dtype.name]
        actual, expected = widen(actual), widen(expected)
        with np.errstate(all="ignore"):
            wrong = ~np.isclose(actual, expected, rtol, atol, equal_nan=True)
    else:
        wrong = actual != expected
    if not wrong.any():
        return None
    where = np.flatnonzero(wrong)[:4]
    return f"{actual.flat[where]}, not {expected.flat[where]}, at {where}"


def run(program, folder, output):
    inputs = ["--input", folder / "inputs.npz"] * (folder / "inputs.npz").exists()
    command = ["sonde", "run", program, *inputs, "-o", output]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.stderr[:600] or (done.returncode and f"status {done.returncode}")


def insert_probes(trace, probed):
    text = subprocess.check_output(["sonde-translate", "--import-thunder", trace])
    subprocess.run(
        ["sonde-opt", "--trace-insert-debug", "-o", probed], input=text, check=True
    )


def check_stage(folder, stage, text, expected, probed):
    trace, output = folder / f"{stage}.py.txt", folder / stage
    trace.write_bytes(text.tobytes())
    if error := run(trace, folder, output):
        yield error
        return
    for name, array in expected.items():
        if stage == "first" and name.startswith("grad_"):
            continue
        file = output / f"{name.split(' ')[0]}.npy"
        if not file.exists():
            yield f"{name} is missing"
        elif difference := describe_difference(np.load(file), array):
            yield f"{name} is {difference}"
    if probed and stage == "last":
        insert_probes(trace, folder / "probed.mlir")
        if error := run(folder / "probed.mlir", folder, folder / "probed"):
            yield error
            return
        for file in output.glob("*.npy"):
            if file.read_bytes() != (folder / "probed" / file.name).read_bytes():
                yield f"probes change {file.name}"


def main(archive, work, *rest):
    pattern = next((word for word in rest if word != "--probed"), "*")
    cases = defaultdict(lambda: defaultdict(dict))
    for key, array in np.load(archive).items():
        case, part, name = key.split("/")
        if fnmatch.fnmatch(case, pattern):
            cases[case][part][name] = array

    failures = 0
    for name, case in cases.items():
        folder = Path(work) / name
        folder.mkdir(parents=True, exist_ok=True)
        if case["input"]:
            np.savez(folder / "inputs.npz", **case["input"])
        for stage, text in case["trace"].items():
            for fault in check_stage(
                folder, stage, text, case["expected"], "--probed" in rest
            ):
                failures += 1
                print(f"{name}, {stage} trace: {fault}")
    count = sum(len(case["expected"]) for case in cases.values())
    print(f"{len(cases)} cases, {count} arrays, {failures} wrong")
    return failures > 0 or count == 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
