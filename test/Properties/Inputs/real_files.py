"""Sends each file of a real front end through each pass."""

import subprocess
from pathlib import Path

from harness import OPT, import_thunder, opt

TESTS = Path(__file__).resolve().parents[2]
INSERT = "trace-insert-debug"
ALWAYS_SUCCEED = [
    "trace-annotate-unpack,trace-check-host-sync{level=1 show-placement}",
    "trace-reduce-host-sync",
    f"{INSERT}{{depth=2 kernels}},trace-reduce-host-sync,trace-strip-debug",
]
MAY_REFUSE = [
    f"{INSERT},trace-lower-debug",
    f"{INSERT},trace-lower-debug{{to=results}}",
    "convert-trace-to-linalg",
]
# These take long where they succeed, and other tests run them on the traces.
ON_MLIR_ONLY = [
    f"{INSERT}{{kernels}},trace-lower-debug",
    f"{INSERT}{{kernels}},trace-lower-debug{{to=results}}",
    f"{INSERT},trace-cpu-pipeline",
    "trace-gpu-pipeline{toolkit=none probes}",
]


def is_accepted(path, text, passes):
    command = [*OPT, "--verify-each", "-p", f"builtin.module({passes})"]
    done = subprocess.run(
        command, input=text, capture_output=True, text=True, check=False
    )
    is_refused = done.returncode == 1 and "error: " in done.stderr
    # A failure of the verifier comes with the op in generic form.
    is_broken = "see current operation" in done.stderr and "' op " in done.stderr
    assert done.returncode == 0 or (is_refused and not is_broken), (
        f"{path}, {passes}: status {done.returncode}\n{done.stderr[:2000]}"
    )
    return done.returncode == 0


def check(path, text, may_refuse):
    for passes in ALWAYS_SUCCEED:
        opt(text, passes)
    return sum(is_accepted(path, text, passes) for passes in may_refuse)


def list_programs():
    folder = TESTS / "Analysis/HostSync/Inputs"
    for path in sorted([*folder.glob("*.mlir"), *folder.glob("stablehlo/*.mlir")]):
        # Without its dialect, no tool parses an op that is not in generic form.
        if ".pretty." in path.name:
            continue
        yield path, path.read_text(), MAY_REFUSE + ON_MLIR_ONLY
    for path in sorted(TESTS.glob("Inputs/thunder/*/*.py.txt")):
        yield path, import_thunder(path.read_text()), MAY_REFUSE


accepted = [check(*program) for program in list_programs()]
assert len(accepted) > 30 and sum(accepted) > 2 * len(accepted), accepted
