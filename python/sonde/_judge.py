"""Keeps the run of one watch, and acts on its verdict. It knows no framework."""

import json
import os
import re
import shutil
import tempfile
import warnings
import weakref
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import _run
from ._plan import Plan, make_plan
from ._site import NanError, NanWarning, Site
from ._tools import run_tool

#: A run remembers the plans of this many kinds of step.
_MAX_PLANS = 8
#: A diff knows by this name that a result need not be in both runs.
HOST_READ = "value read by the host"


@dataclass(frozen=True, kw_only=True)
class Options:
    probes: Sequence[str] = ("nan",)
    select: Sequence[str] = ()
    steps: Container[int] | None = None
    folder: Path | None = None
    level: int = 1
    #: The runtime's further options, by name.
    limits: Sequence[tuple[str, str]] = ()


class Store:
    """A run, in the user's folder or in a temporary one."""

    #: Those that hold a user's folder, by its path.
    _holders: weakref.WeakValueDictionary[Path, "Store"] = weakref.WeakValueDictionary()

    def __init__(self, options: Options) -> None:
        self.run = _run.Run(probes=",".join(options.probes), **dict(options.limits))
        folder = options.folder
        if folder is None:
            folder = Path(tempfile.mkdtemp(prefix="sonde-"))
            _remove_with(self, folder)
        # A function that was watched earlier keeps its folder only until now.
        earlier = self._holders.get(folder.resolve())
        if earlier and earlier.run.is_paused:
            earlier.run.release()
        self.run.open(folder)
        self._holders[folder.resolve()] = self
        self._plans: dict[str, tuple[Plan, int]] = {}

    def add_plan(self, program: str) -> tuple[Plan, int]:
        """Returns the plan of a program, and its number in the run."""
        known = self._plans.pop(program, None)
        if known is None:
            plan = make_plan(program)
            known = plan, self.run.add_plan(plan.text)
        self._plans[program] = known
        if len(self._plans) > _MAX_PLANS:
            del self._plans[next(iter(self._plans))]
        return known

    def report(self, *flags: str) -> str:
        """The run has to be paused."""
        return run_tool("report", *flags, str(self.run.part), may_find=True)

    def read_report(self) -> Any:
        return json.loads(self.report("--format=json"))


def _remove_with(owner: object, folder: Path) -> None:
    creator = os.getpid()

    def remove() -> None:
        # A forked worker has a copy of the owner.
        if os.getpid() == creator:
            shutil.rmtree(folder, ignore_errors=True)

    weakref.finalize(owner, remove)


def _warn(error: NanError) -> None:
    # The text has the place. Python would add that line again, with its controls.
    warnings.warn_explicit(str(error), NanWarning, "<sonde>", 0)


class Judge:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.store = Store(options)
        self.step = 0
        self.has_finding = False
        #: Tells of the finding at level 1.
        self.warn = _warn
        #: Whether the program ends with the watch, and so uses nothing after it.
        self.lasts_to_the_end = False
        #: Whether the folder has a step as IR.
        self.has_program = False
        self.first_nan: Site | None = None
        #: Whether any op has run, and the patterns that have matched none.
        self.has_seen_ops = False
        self.unmatched = set(options.select)
        #: What ran that could not be judged.
        self.gaps: set[str] = set()
        self.measures = any(name != "nan" for name in options.probes)
        self._results: Counter[str] = Counter()
        self._selected: dict[tuple[str, str | None], bool] = {}
        for pattern in options.select:
            _run.matches(pattern, "")

    def looks_for_nan(self) -> bool:
        """At level 2 each bad step raises, and else only the first counts."""
        is_open = self.options.level == 2 or not self.has_finding
        return is_open and "nan" in self.options.probes

    def measures_step(self, step: int) -> bool:
        steps = self.options.steps
        return self.measures and (steps is None or step in steps)

    def dumps_step(self, step: int) -> bool:
        return "dump" in self.options.probes and self.measures_step(step)

    def add_result(self, name: str, value: _run.SeenValue) -> None:
        """A diff pairs the results of two runs by their names and their order."""
        self._results[name] += 1
        count = self._results[name]
        self.store.run.add_result(name if count == 1 else f"{name} #{count}", value)

    def note_gap(self, what: str) -> None:
        if what not in self.gaps:
            self.gaps.add(what)
            message = f"the watch cannot judge {what}"
            warnings.warn_explicit(message, RuntimeWarning, "<sonde>", 0)

    def complete(self) -> None:
        """Leaves a whole run folder, which can be resumed."""
        run = self.store.run
        run.resume()
        for gap in list(self.gaps):
            run.add_gap(gap)
        run.pause(is_complete=True)

    def selects(self, op: str, module: str | None) -> bool:
        """A pattern names an op, with or without its package, or a module around it."""
        if not self.options.select:
            return True
        if (op, module) not in self._selected:
            path = module or ""
            names = [op, op.rpartition(".")[2]]
            names += [path[: end.start()] for end in re.finditer(r"[./]|(?<=.)$", path)]
            matching = {
                pattern
                for pattern in self.options.select
                if any(_run.matches(pattern, name) for name in names)
            }
            self.unmatched -= matching
            self._selected[op, module] = bool(matching)
        return self._selected[op, module]

    def choose_store(self, is_suspect: bool) -> Store:
        """A run names one NaN, so each later one is judged in a run of its own."""
        return Store(Options()) if is_suspect and self.has_finding else self.store

    def accuse(self, store: Store, site: Site | None) -> NanError:
        """Takes the finding of a paused run."""
        self.has_finding = True
        self.first_nan = self.first_nan or site
        finding = store.report().partition("\nThe run is incomplete")[0].splitlines()
        if store is not self.store or self.options.folder is None:
            finding = [line for line in finding if not line.startswith("Replay:")]
        return NanError("\n".join(finding), site)

    def announce(self, error: NanError) -> None:
        if self.options.level == 2:
            raise error
        self.warn(error)
