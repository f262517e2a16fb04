"""Compares programs on a GPU with the same programs on the CPU.

`prepare` needs Sonde and no GPU. `run` needs a GPU, NumPy and the folder, so
that can be carried to another machine.

Usage: on_device.py prepare FOLDER [CASE]... | on_device.py run FOLDER
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
RECORDED = HERE.parents[1] / "Execution" / "Inputs"
INPUTS = HERE.parents[2] / "Inputs"
sys.path += [str(RECORDED), str(INPUTS)]
from cases import describe_difference  # noqa: E402
from same_findings import list_differences  # noqa: E402


def list_cases():
    """Yields each case's name, program, entry, inputs and whether to probe it."""
    for archive in "samples", "models", "prims":
        arrays = np.load(RECORDED / f"{archive}.npz")
        for case in sorted({key.split("/")[0] for key in arrays}):
            inputs = {
                key.split("/")[2]: arrays[key]
                for key in arrays
                if key.startswith(f"{case}/input/")
            }
            text = arrays[f"{case}/trace/last"].tobytes()
            yield case, text, "", inputs, archive == "samples"

    rows = np.array([[1, 0, 0.5], [-1, 2, 1]], np.float32)
    normal = np.random.default_rng(0).standard_normal((700, 300), np.float32)
    programs = {
        INPUTS / "loops.mlir": dict.fromkeys(
            ("overflow", "branches", "halve", "grow"), (rows, 10)
        ),
        HERE / "kernels.mlir": {
            "reductions": (normal, normal[0]),
            "host_reads": (normal[0, :64] + 1, 1),
            "buffers": (normal[:4, :8], normal[4:8, :8]),
            "gather": (normal[0, :4], np.arange(500) % 4),
        },
    }
    for file, entries in programs.items():
        for entry, arrays in entries.items():
            inputs = {f"arg{i}": array for i, array in enumerate(arrays)}
            yield entry, file.read_bytes(), entry, inputs, True


def call(folder, *command):
    """Returns the error of a command that could not do its work."""
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return done.stderr[:600] or "no message" if done.returncode not in (0, 1) else None


def prepare(folder, text, entry, inputs, is_probed):
    (folder / "inputs").mkdir(parents=True)
    (folder / "program").write_bytes(text)
    for name, array in inputs.items():
        np.save(folder / "inputs" / name, array)
    program = "program", f"--entry={entry}"
    probes = ["--probe=nan,stats"] * is_probed
    given = ["--input=inputs"] * bool(inputs)
    commands = [
        ["run", *program, *given, *probes, "-o", "cpu"],
        ["compile", *program, "--target=cuda", "-o", "plain"],
    ] + [["compile", *program, *probes, "--target=cuda", "-o", "probed"]] * is_probed
    return [error for words in commands if (error := call(folder, "sonde", *words))]


def load(file):
    """Two cases widen a sum that was taken in f32, in another order on each side."""
    array = np.load(file)
    is_widened = file.parent.parent.name in ("item_sync", "whole_calls_grads")
    return array.astype(np.float32) if is_widened and array.dtype == float else array


def compare(folder):
    given = ["--input=inputs"] * any((folder / "inputs").iterdir())
    variants = [name for name in ("plain", "probed") if (folder / name).exists()]
    for name in variants:
        if error := call(folder, f"./{name}", *given, "-o", f"{name}.run"):
            yield f"{name}: {error}"
            return
    for file in (folder / "cpu").glob("*.npy"):
        plain = folder / "plain.run" / file.name
        if difference := describe_difference(load(plain), load(file)):
            yield f"{file.stem} is {difference}"
        probed = folder / "probed.run" / file.name
        if "probed" in variants and plain.read_bytes() != probed.read_bytes():
            yield f"probes change {file.stem}"
    if "probed" in variants:
        yield from list_differences(folder / "cpu", folder / "probed.run", 1e-3, True)
        syncs = [count_syncs(folder / f"{name}.run") for name in variants]
        # One of its probes reads a buffer that a download has just filled.
        if syncs[1] > syncs[0] + (folder.name == "buffers"):
            yield f"probes raise the syncs from {syncs[0]} to {syncs[1]}"


def count_syncs(run):
    return json.loads((run / "run.json").read_text())["device"]["syncs"]


def main(step, work, *wanted):
    with ThreadPoolExecutor(min(os.cpu_count(), 8)) as pool:
        if step == "prepare":
            jobs = {
                name: pool.submit(prepare, Path(work) / name, *rest)
                for name, *rest in list_cases()
                if name in wanted or not wanted
            }
        else:
            jobs = {
                folder.name: pool.submit(list, compare(folder))
                for folder in sorted(Path(work).iterdir())
            }
    wrong = {name: job.result() for name, job in jobs.items() if job.result()}
    for name, faults in wrong.items():
        print(f"{name}:", *faults[:4], sep="\n  ")
    print(f"{len(jobs)} cases, {len(wrong)} wrong")
    return bool(wrong) or not jobs


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
