"""Checks that a run made from a table says what the runtime's run says.

Usage: same_findings.py RUNTIME_RUN TABLE_RUN [--any-zeros]

Whether a tiny number is exactly zero depends on the compiler.
"""

import json
import math
import sys
from pathlib import Path


def read(folder, name):
    return [json.loads(line) for line in (folder / name).read_text().splitlines()]


def read_run(folder):
    names = [probe["name"] for probe in read(folder, "probes.jsonl")]
    hits = {
        (names[hit["probe"]], hit["hit"], value["value"]): value
        for hit in read(folder, "hits.jsonl")
        for value in hit.get("values", [])
    }
    totals = {names[one["probe"]]: one["hits"] for one in read(folder, "totals.jsonl")}
    nan = read(folder, "nan.json")[0] if (folder / "nan.json").exists() else {}
    nan.pop("time_ns", None)
    for site in filter(None, (nan, nan.get("cause"))):
        site["probe"] = names[site["probe"]]
    return hits, totals, nan


def list_differences(reference, table, rtol=1e-4, any_zeros=False):
    counts = ["elements", "nan", "inf"] + ["zero"] * (not any_zeros)
    (hits, totals, nan), (kept, kept_totals, kept_nan) = map(
        read_run, (reference, table)
    )
    if totals != kept_totals:
        yield f"hit counts: {set(totals.items()) ^ set(kept_totals.items())}"
    if nan != kept_nan:
        yield f"blame: {kept_nan}, not {nan}"
    last = {key for key in hits if key[1] == totals[key[0]]}
    for key in sorted(last | (set(kept) & set(hits))):
        if key not in kept:
            yield f"{key} is missing"
            continue
        want, got = hits[key]["stats"], kept[key]["stats"]
        size = max(abs(want.get("min", 0)), abs(want.get("max", 0)))
        if (
            any(hits[key][field] != kept[key][field] for field in ("dtype", "shape"))
            or any(want[field] != got[field] for field in counts)
            or not all(
                math.isclose(want[field], got[field], abs_tol=rtol * (size + 0.01))
                for field in ("min", "max", "mean", "std")
                if field in want
            )
        ):
            yield f"{key}: {kept[key]}, not {hits[key]}"


if __name__ == "__main__":
    runs = [Path(name) for name in sys.argv[1:3]]
    differences = list(list_differences(*runs, any_zeros="--any-zeros" in sys.argv))
    count = len(read_run(runs[1])[0])
    print(*differences, f"{count} values, {len(differences)} differ", sep="\n")
    sys.exit(bool(differences) or count == 0)
