"""Writes a folder of valid inputs for each fuzz target. Usage: seeds.py FOLDER"""

import io
import json
import re
import sys
from pathlib import Path

import numpy as np

TEST = Path(__file__).resolve().parents[2]
DIVIDER = b"\n=====\n"


def thunder():
    for path in sorted((TEST / "Inputs/thunder").glob("*/*.py.txt")):
        if path.stat().st_size < 8000:
            yield path.read_bytes()


def saved(save, *arrays, **named):
    file = io.BytesIO()
    save(file, *arrays, **named)
    return file.getvalue()


def arrays():
    grid = np.arange(6).reshape(2, 3)
    for array in grid, grid.T.astype(">c8"), np.float16(1), np.zeros((0, 2), bool):
        yield saved(np.save, array)
    yield saved(np.savez, x=grid, y=grid.T)
    yield saved(np.savez_compressed, x=grid)
    entry = {"dtype": "I64", "shape": [2, 3], "data_offsets": [0, 48]}
    header = json.dumps({"__metadata__": {"a": "b"}, "x": entry}).encode()
    yield len(header).to_bytes(8, "little") + header + grid.tobytes()


def runs():
    names = [
        "run.json",
        "probes.jsonl",
        "hits.jsonl",
        "totals.jsonl",
        "nan.json",
        "last_hit",
        "steps.jsonl",
    ]
    reports = TEST / "Verdict/Report/Inputs"
    for sample, array in (
        (reports / "version1", "version1/result_0.npy"),
        (TEST / "Runtime/Inputs/version1", "version1/result_0.npy"),
        (reports / "watch1", "watch1/dumps/result0.npy"),
    ):
        paths = [*(sample / name for name in names), reports / array]
        parts = [path.read_bytes() if path.exists() else b"" for path in paths]
        whole = re.sub(rb'"[^"]*\.npy"', b'"array.npy"', DIVIDER.join(parts))
        yield whole
        # Its lines are not counted, so they can come and go.
        yield re.sub(rb'"complete": ?true', b'"complete":false', whole)


def tables():
    sample = TEST / "Conversion/DebugToLinalg/Inputs/version1"
    yield DIVIDER.join(
        (sample / n).read_bytes() for n in ("manifest.json", "table.npy")
    )


def calls():
    plan = (TEST / "CAPI/stored-plan.test").read_text().partition("plan.json\n{")[2]
    result, operand = "f32:2:000000400000c07f", "f32:2:00008040000080bf"
    for probes, kind in ("nan,dump", ""), ("nan,stats", ":summary"), ("nan", ":rough"):
        step = f"hit 0 0 {result}{kind} {operand}{kind}\nhit 0 1 {result}{kind}\n"
        lines = f"option probes {probes}\noption max_hits 1\nopen\nplan\nstep 0\n{step}"
        lines += f"result loss {operand}\nresult loss f32:3:00008040\n"
        lines += "file step.mlir text\npause\nresume\ngap pool\ninterrupt\nresume\n"
        yield DIVIDER.join([b"{" + plan.encode(), f"{lines}step 1\n{step}".encode()])

    sample = TEST / "Conversion/DebugToLinalg/Inputs/version1"
    table = np.load(sample / "table.npy")
    sizes = "x".join(map(str, table.shape))
    value = f"f64:{sizes}:{table.tobytes().hex()}"
    lines = f"option probes nan,stats\nopen\nmanifest\ntable 0 {value}\nvanished\n"
    yield DIVIDER.join([(sample / "manifest.json").read_bytes(), lines.encode()])


def rules():
    for path in sorted((TEST.parent / "lib/Analysis/Rules").glob("*.yaml")):
        # The names of ops become those of the target's program.
        text = path.read_text()
        names = r'(?m)^(  - \{?names: )\[("[^"]*"|[^]])*\]'
        yield re.sub(names, r'\1["npu.*"]', text).encode()
    yield (TEST / "Commands/Inputs/baseline-version1.json").read_bytes()
    yield b'version: 1\nwaivers:\n  - {op: "*.item", kind: scalar-read, reason: log}\n'
    yield b"version: 1\nwaivers:\n  - {file: a.py, line: 4, function: f, reason: log}\n"


for target in thunder, arrays, calls, runs, tables, rules:
    folder = Path(sys.argv[1], target.__name__)
    folder.mkdir(parents=True, exist_ok=True)
    for index, seed in enumerate(target()):
        (folder / f"seed{index}").write_bytes(seed)
