"""Writes a run of a chain of ops, as docs/run-folder.md describes it.

Usage: write_run.py NUMBER_OF_PROBES FOLDER
"""

import json
import sys
from pathlib import Path

count, folder = int(sys.argv[1]), Path(sys.argv[2])
folder.mkdir(exist_ok=True)


def describe_probe(id):
    names = {"id": id, "module": 0, "name": f"debug_post_add{id + 1}", "op": "add"}
    place = {"file": "model.py", "line": id + 1, "column": 1}
    values = [{"type": "tensor<4xf32>", "written": True}]
    return {**names, "phase": "post", **place, "results": 1, "values": values}


def describe_hit(id):
    stats = {"elements": 4, "nan": 0, "inf": 0, "zero": 0, "hash": f"{id:016x}"}
    stats |= {"min": -id, "max": id, "mean": 0, "std": id}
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
