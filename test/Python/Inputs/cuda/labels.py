"""Reads the programs for CUDA, and their labels."""

import inspect
import re
import runpy
from pathlib import Path

PATH = Path(__file__).with_name("programs.py")


def read_programs():
    """Returns each program's function, and its kinds of sync by line."""
    programs = {}
    for name, function in runpy.run_path(str(PATH)).items():
        is_own = inspect.isfunction(function) and inspect.getfile(function) == str(PATH)
        if is_own and not name.startswith("_"):
            lines, first = inspect.getsourcelines(function)
            marks = (re.search(r"# SYNC (\S+)", line) for line in lines)
            labels = {n: mark[1] for n, mark in enumerate(marks, first) if mark}
            programs[name] = function, labels
    return programs
