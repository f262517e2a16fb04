"""Runs cases with `sonde run`, and says how each compares with PyTorch."""

import re
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from cases import RAISES

AGREES, BOTH_FAIL, REFUSED = "agree", "fail in both", "refused"
OTHER_KERNEL = "agree with another of PyTorch's kernels"
TOLERANCES = {torch.float16: 2e-3, torch.bfloat16: 1.6e-2, torch.float32: 2e-5}
LOCATED_ERROR = re.compile(r"^trace\.py:\d+:\d+: error: .*", re.MULTILINE)


def to_numpy(x):
    return (x.view(torch.uint16) if x.dtype == torch.bfloat16 else x).numpy()


def from_numpy(array):
    x = torch.from_numpy(array)
    return x.view(torch.bfloat16) if x.dtype == torch.uint16 else x


def run(text, inputs):
    """Returns the arrays of the run, or else its status and errors."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "trace.py").write_text(text)
        np.savez(folder / "in.npz", **{key: to_numpy(x) for key, x in inputs.items()})
        command = ["sonde", "run", "trace.py", "--threads=1", "-o", "run"]
        command += ["--input=in.npz"] * bool(inputs)
        done = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, check=False
        )
        if done.returncode != 0:
            return done.returncode, done.stderr
        return {x.stem: from_numpy(np.load(x)) for x in folder.glob("run/*.npy")}


def find_wrong(actual, expected, precise):
    """Marks the elements that differ by more than rounding, or in being finite."""
    if expected.is_complex():
        return find_wrong(
            torch.view_as_real(actual), torch.view_as_real(expected), None
        )
    if not expected.is_floating_point():
        return actual != expected
    tolerance = TOLERANCES.get(expected.dtype, 1e-6)
    actual, expected = actual.double(), expected.double()
    is_finite = expected.isfinite()
    # A sum of terms that cancel is as uncertain as its neighbours are large.
    typical = expected[is_finite].abs().median().nan_to_num(0).clamp(1, 1000)
    allowed = tolerance * (expected.abs() + typical)
    is_close = (actual - expected).abs() <= allowed
    if precise is not None and precise.shape == expected.shape:
        # PyTorch's own rounding error is allowed too.
        own_error = (expected - precise).abs().nan_to_num(0, 0)
        is_close |= (actual - precise).abs() <= allowed + 2 * own_error
    is_same = (actual == expected) | (actual.isnan() & expected.isnan())
    return ~torch.where(is_finite, is_close & actual.isfinite(), is_same)


def describe_wrong(name, actual, expected, wrong, inputs):
    if wrong.shape != actual.shape:
        return f"{name} differs"
    got, wanted, *sources = (
        x[wrong][:3].tolist()
        for x in (actual, expected, *inputs)
        if x.shape == wrong.shape
    )
    return f"{name} has {got}, not {wanted}, from {sources}"


def compare_with(reference, case, arrays):
    if reference == RAISES:
        return "PyTorch raises, and Sonde gives a result"
    for name, expected in reference.items():
        actual = arrays.get(name)
        if actual is None:
            return f"{name} is missing"
        if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
            kinds = [f"{x.dtype}{list(x.shape)}" for x in (actual, expected)]
            return f"{name} is {kinds[0]}, not {kinds[1]}"
        wrong = find_wrong(actual, expected, case.precise.get(name))
        if wrong.any():
            return describe_wrong(name, actual, expected, wrong, case.inputs.values())
    return AGREES


def compare(case, arrays):
    verdict = compare_with(case.expected, case, arrays)
    if verdict != AGREES and compare_with(case.alternative, case, arrays) == AGREES:
        return OTHER_KERNEL
    return verdict


def judge_alone(case):
    outcome = run("\n".join(case.traces), case.inputs)
    if isinstance(outcome, dict):
        return compare(case, outcome)
    status, errors = outcome
    located = LOCATED_ERROR.search(errors)
    if status != 2 or not located:
        return f"status {status} with no located error: {errors[:200]!r}"
    return BOTH_FAIL if case.expected == RAISES else f"{REFUSED}: {located[0]}"


def is_mergeable(case):
    return (
        len(case.traces) == 1
        and case.expected != RAISES
        and all(name.startswith("result") for name in case.expected)
    )


def merge(cases):
    """Returns one trace that makes the calls of all cases, and its inputs."""
    parameters, types, statements, results, inputs = [], [], [], [], {}
    for index, case in enumerate(cases):
        body = case.traces[0].split("\ndef ")[1].split("\n", 1)[1]
        variables = set(case.inputs) | set(re.findall(r"\b[a-z]\d+\b", body))

        def rename(match, suffix=f"_{index}", variables=variables):
            return match[0] + suffix * (match[0] in variables)

        lines = re.sub(r'"[^"\n]*"|(?<!\.)\b\w+', rename, body).splitlines()
        count = len(case.inputs)
        types += lines[:count]
        statements += lines[count:-1]
        results.append(lines[-1].strip().removeprefix("return "))
        parameters += [f"{name}_{index}" for name in case.inputs]
        inputs |= {f"{name}_{index}": x for name, x in case.inputs.items()}
    head = f"def computation({', '.join(parameters)}):"
    end = f"  return ({', '.join(results)},)"
    return "\n".join([head, *types, *statements, end, ""]), inputs


def judge_together(cases):
    """One process for many cases saves most of the time. Returns those that agree."""
    arrays = run(*merge(cases))
    if not isinstance(arrays, dict):
        return []
    agreeing, first = [], 0
    for case in cases:
        count = len(case.expected)
        own = {f"result_{i}": arrays.get(f"result_{first + i}") for i in range(count)}
        first += count
        if compare(case, own) == AGREES:
            agreeing.append(case.label)
    return agreeing


def judge(cases):
    """Takes the cases of one call, and returns a verdict for each label."""
    mergeable = list(filter(is_mergeable, cases))
    agreeing = judge_together(mergeable) if len(mergeable) > 1 else []
    verdicts = dict.fromkeys(agreeing, AGREES)
    for case in cases:
        if case.label not in verdicts:
            verdicts[case.label] = judge_alone(case)
        # The values make no difference to what cannot be compiled.
        if "error: cannot lower" in (verdict := verdicts[case.label]):
            return {
                x.label: BOTH_FAIL if x.expected == RAISES else verdict for x in cases
            }
    return verdicts
