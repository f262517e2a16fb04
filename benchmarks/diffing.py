"""Plants faults in real architectures, and counts those that diff names at their line.

The reference is in f32. `torch.testing.assert_close` judges the same pairs.
"""

import argparse
import itertools
import linecache
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sonde
import torch
from planted_models import MODELS, Part

PRECISIONS = "f32", "bf16", "autocast"
#: A fault exceeds rounding if it moves a module's output, or a gradient, by so many
#: times as much as the precision alone does.
EXCESS = 4


@dataclass(frozen=True)
class Case:
    model: Any
    precision: str
    change: str | None = None
    #: "eager", "compiled" or "ported".
    way: str = "eager"
    seed: int = 0

    def __str__(self) -> str:
        change = (self.change or "unchanged").replace(" ", "-")
        return f"{self.model.__name__}-{self.precision}-{self.way}-{change}-{self.seed}"

    def is_fault(self) -> bool:
        return self.change in MODELS[self.model][0]

    def build(self) -> tuple[Any, torch.Tensor, torch.Tensor]:
        torch.manual_seed(self.seed)
        model = self.model()
        batch, labels = model.make_batch()
        for part in model.modules():
            if isinstance(part, Part):
                part.change = self.change
        if self.precision == "bf16" and self.way != "ported":
            model = model.bfloat16()
            batch = batch.bfloat16() if batch.is_floating_point() else batch
        return model, batch, labels

    def step(self, model: Any, batch: torch.Tensor, labels: torch.Tensor) -> Any:
        with torch.autocast("cpu", enabled=self.precision == "autocast"):
            logits = model(batch)
        torch.nn.functional.cross_entropy(logits.float(), labels).backward()
        return logits

    def record(self, folder: Path, has_backward: bool) -> None:
        model, batch, labels = self.build()
        watch = sonde.watch(probes=["dump"], run=folder)
        if self.way == "ported":
            import jax.numpy as jnp
            import planted_ports

            dtype = jnp.bfloat16 if self.precision == "bf16" else jnp.float32
            given = jnp.asarray(batch, dtype if batch.is_floating_point() else None)
            forward = planted_ports.make_forward(model, self.change)
            watch(forward)(planted_ports.convert_weights(model, dtype), given)
        elif not has_backward:
            watch(model)(batch)
        else:
            torch.compiler.reset()
            runner = torch.compile(model) if self.way == "compiled" else model
            watch(self.step)(runner, batch, labels)

    def list_values(self) -> dict[str, Any]:
        """Returns each module's output, and then the gradients, of an eager run."""
        model, batch, labels = self.build()
        values: dict[str, Any] = {}
        for name, part in model.named_modules():
            part.register_forward_hook(
                lambda _, __, out, name=name: values.update({name: out.detach()})
            )
        self.step(model, batch, labels)
        return values | {f"{name}.grad": x.grad for name, x in model.named_parameters()}


def measure(expected: Any, actual: Any) -> float:
    if actual is None:
        return 1
    return float((actual.float() - expected).norm() / expected.norm())


def exceeds_rounding(case: Case) -> bool:
    right, rounded, wrong = (
        Case(case.model, precision, change, seed=case.seed).list_values()
        for precision, change in (
            ("f32", None),
            (case.precision, None),
            ("f32", case.change),
        )
    )
    return any(
        measure(right[name], wrong[name])
        > EXCESS * max(measure(right[name], rounded[name]), 2**-23)
        for name in right.keys() & wrong.keys()
    )


def find_far(case: Case) -> set[str]:
    """Returns the values on which `assert_close` fails, at the type's tolerances."""
    expected, far = Case(case.model, "f32", seed=case.seed).list_values(), set()
    dtype = torch.float32 if case.precision == "f32" else torch.bfloat16
    for name, actual in case.list_values().items():
        try:
            rounded = actual if actual is None else actual.to(dtype)
            torch.testing.assert_close(rounded, expected[name].to(dtype))
        except (AssertionError, TypeError):
            far.add(name)
    return far


def is_at_its_line(case: Case, site: Any) -> bool:
    """An op that was dropped has its line only in the reference."""
    places = [site, site.unpaired_source] if site else []
    return any(
        linecache.getline(x.file, x.line).rstrip().endswith(f"# {case.change}")
        for x in places
        if x and x.file
    )


def list_cases(ways: list[str]) -> Iterator[Case]:
    for (model, (faults, variants)), precision in itertools.product(
        MODELS.items(), PRECISIONS
    ):
        wrong = [Case(model, precision, change) for change in faults]
        right = []
        if "compiled" in ways:
            right.append(Case(model, precision, None, "compiled"))
        # Compiling takes most of the time, so these have few faults.
        if "compiled" in ways and precision == "f32":
            wrong.append(Case(model, precision, "scale", "compiled"))
        if "ported" in ways and precision != "autocast":
            from planted_ports import FAULTS

            known = [change for change in FAULTS if change in faults]
            chosen = known[0 if precision == "f32" else -1]
            wrong.append(Case(model, precision, chosen, "ported"))
            right.append(Case(model, precision, None, "ported"))
        # Further seeds make the right ones as many as the faults.
        more = (
            Case(model, precision, change, seed=seed)
            for seed in itertools.count()
            for change in [None, *variants]
        )
        right += itertools.islice(more, len(wrong) - len(right))
        yield from (case for case in (*wrong, *right) if case.way in ways)


def judge(case: Case, folder: Path, tally: Counter[str]) -> None:
    has_backward = case.way != "ported"
    plain = Case(case.model, "f32", seed=case.seed)
    reference = folder / f"{plain}-{'step' if has_backward else 'forward'}"
    for run, path in (plain, reference), (case, folder / str(case)):
        if not path.exists():
            run.record(path, has_backward)
    diff = sonde.diff(reference, folder / str(case))
    if case.is_fault() and not exceeds_rounding(case):
        tally["faults within rounding"] += 1
        return
    kind = "faults" if case.is_fault() else "right variants"
    tally[kind] += 1
    tally[f"{kind}: diff does not pass"] += diff.verdict != "agree"
    is_named = case.is_fault() and is_at_its_line(case, diff.first_divergence)
    tally["faults: diff names the line"] += is_named
    if not (is_named if case.is_fault() else diff.verdict == "agree"):
        print(f"{case}: {str(diff).splitlines()[0]}", flush=True)
    if case.way == "eager":
        far = find_far(case)
        tally[f"{kind}, eager"] += 1
        tally[f"{kind}, eager: assert_close fails on the output"] += "" in far
        outputs = [name for name in far if not name.endswith(".grad")]
        tally[f"{kind}, eager: assert_close fails on a module"] += bool(outputs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ways", nargs="+", default=["eager", "compiled", "ported"])
    parser.add_argument("--keep", type=Path, help="a folder that keeps the runs")
    parser.add_argument("--filter", default="", help="a part of the cases' names")
    options = parser.parse_args()
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for case in list_cases(options.ways):
            if options.filter in str(case):
                judge(case, options.keep or Path(scratch), tally)
    for what, count in sorted(tally.items()):
        print(f"{count:4} {what}")


if __name__ == "__main__":
    main()
