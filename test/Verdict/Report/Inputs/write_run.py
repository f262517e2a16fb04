"""Writes a run of a chain of ops, as docs/run-folder.md describes it.

Usage: write_run.py NUMBER_OF_PROBES FOLDER [FIRST_WRONG_PROBE]
"""

import json
import sys
from pathlib import Path

count, folder = int(sys.argv[1]), Path(sys.argv[2])
first_wrong = int(sys.argv[3]) if sys.argv[3:] else count
folder.mkdir(exist_ok=True)


def describe_probe(id):
    names = {"id": id, "module": 0, "name": f"debug_post_add{id + 1}", "op": "add"}
    place = {"file": "model.py", "line": id + 1, "column": 1}
    operand = {"makers": [[id - 1, 0]]} if id else {"input": "x"}
    values = [{"written": True}, {"read": True, **operand}]
    values = [{"type": "tensor<4xf32>", **value} for value in values]
    return {**names, "phase": "post", **place, "results": 1, "values": values}


def describe_hit(id):
    size = id if id < first_wrong else 2 * id
    stats = {"elements": 4, "nan": 0, "inf": 0, "zero": 0, "hash": f"{size:016x}"}
    stats |= {"min": -size, "max": size, "mean": 0, "std": size}
    values = [{"value": 0, "dtype": "f32", "shape": [4], "stats": stats}]
    return {"probe": id, "hit": 1, "values": values}


files = {
    "probes.jsonl": describe_probe,
    "hits.jsonl": describe_hit,
    "totals.jsonl": lambda id: {"probe": id, "hits": 1, "ns": 0, "own_ns": 0},
}
for name, describe in files.items():
    lines = (json.dumps(describe(id)) + "\n" for id in range(count))
    (folder / name).write_text("".join(lines))
manifest = {"format": "sonde-run", "format_version": 1, "complete": True}
manifest |= {"probes": ["stats"], "lines": dict.fromkeys(files, count)}
(folder / "run.json").write_text(json.dumps(manifest))
