"""Runs each program in a back end, and checks its report."""

import inspect
import json
import math
import subprocess
from pathlib import Path

import numpy as np
from programs import PROGRAMS

MARKS = "nan", "cause", "discarded", "infinity", "reads", "summary"


def read_marks(function):
    lines, first = inspect.getsourcelines(function)
    words = [line.rpartition("# ")[2].strip() for line in lines]
    return {word: first + index for index, word in enumerate(words) if word in MARKS}


def read_verdict(report):
    nan, infinity = report["first_nan"], report["first_infinity"]
    sites = [("discarded", site) for site in report["discarded_nans"]]
    if nan:
        sites.append(("reads" if nan["origin"] == "input" else "nan", nan))
        sites.append(("cause", nan["cause"]))
    else:
        sites.append(("infinity", infinity))
    return sorted({(mark, site["line"]) for mark, site in sites if site})


def check_summary(report, line, array):
    (seen,) = [
        probe["values"][0]
        for probe in report["probes"]
        if probe["line"] == line and "_post_" in probe["probe"]
    ]
    finite = -array[np.isfinite(array)].astype(np.longdouble)
    counts = np.isnan(array).sum(), np.isinf(array).sum(), (array == 0).sum()
    assert (seen["nan"], seen["inf"], seen["zero"]) == counts, seen
    assert (seen["min"], seen["max"]) == (finite.min(), finite.max()), seen
    deviation = float(finite.std())
    assert math.isclose(seen["std"], deviation, rel_tol=1e-4), (seen, deviation)
    assert math.isclose(
        seen["mean"], finite.mean(), rel_tol=2e-7, abs_tol=deviation * 1e-6
    ), seen


def check_back_end(run, has_f64=True):
    """`run(function, array, folder)` writes a run with the nan and stats probes."""
    for name, (function, array) in PROGRAMS.items():
        if array.dtype == np.float64 and not has_f64:
            continue
        print(name, flush=True)
        Path(name).mkdir(exist_ok=True)
        folder = Path(name, "run")
        run(function, array, folder)
        command = ["sonde", "report", folder, "--format=json"]
        done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
        report, marks = json.loads(done.stdout), read_marks(function)
        if "summary" in marks:
            check_summary(report, marks.pop("summary"), array)
        assert read_verdict(report) == sorted(marks.items()), read_verdict(report)
        assert done.returncode == ("nan" in marks or "reads" in marks)
