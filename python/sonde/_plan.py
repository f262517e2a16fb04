"""Has Sonde's passes put probes into a program."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ._tools import run_tool

_PRINTING = "--allow-unregistered-dialect", "--mlir-print-debuginfo"


@dataclass(frozen=True)
class Plan:
    #: The IR with its probes.
    program: str
    #: The plan's JSON, and its list of probes.
    text: str
    probes: list[dict[str, Any]]


def run_passes(program: str, passes: str, folder: Path) -> str:
    pipeline = f"-p=builtin.module({passes})"
    return run_tool("opt", *_PRINTING, pipeline, text=program, folder=folder)


def make_plan(program: str, passes: str = "trace-insert-debug") -> Plan:
    with tempfile.TemporaryDirectory(prefix="sonde-") as folder:
        passes += ",trace-export-plan{output=plan.json}"
        probed = run_passes(program, passes, Path(folder))
        text = Path(folder, "plan.json").read_text(encoding="utf-8")
    return Plan(probed, text, json.loads(text)["probes"])


def attach_headers(plan: Plan, number: int, part: Path) -> str:
    """Returns the IR with the headers that a run has for its plan `number`."""
    passes = f"trace-attach-headers{{run=. module={number}}}"
    return run_passes(plan.program, passes, part)
