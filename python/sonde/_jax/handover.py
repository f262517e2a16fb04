"""Runs a chain of calls with probes, and has its table judged."""

import functools
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import jax
import numpy as np

from .._judge import Judge, Store
from .._run import SeenValue
from .._site import NanError, Site
from .arrays import describe, to_element_type, with_usual_settings
from .calls import Chain
from .program import Detail, Findings, Ports, Program

#: A watch keeps this many programs with probes.
_MAX_PROGRAMS = 16
#: No program runs under it, as a callback may wait for another thread.
_lock = threading.RLock()


class Prober:
    """Any thread may call it, also one that is still in a call when the watch ends."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._is_open = False
        self._owner = threading.get_ident()
        #: At level 2, the first that was raised on another thread than the watch's.
        self._stray_error: NanError | None = None
        self._programs: dict[Any, Program] = {}
        self._numbers: weakref.WeakKeyDictionary[Program, int] = (
            weakref.WeakKeyDictionary()
        )

    @contextmanager
    def opened(self) -> Iterator[None]:
        self._owner, self._stray_error = threading.get_ident(), None
        self._is_open = True
        try:
            yield
        finally:
            with _lock:
                self._is_open = False
        if self._stray_error:
            raise self._stray_error

    def set_step(self, step: int) -> None:
        with _lock:
            if self._is_open:
                self._judge.store.run.set_step(step)

    def add_result(self, name: str, array: Any) -> None:
        elements = np.asarray(array)
        value = describe(to_element_type(array.dtype), elements)
        with _lock:
            if self._is_open:
                self._judge.add_result(name, value)

    def _compile(
        self, chain: Chain, ports: Ports, is_second: bool, detail: Detail
    ) -> Program:
        kinds = [(jax.typeof(x), getattr(x, "sharding", None)) for x in chain.inputs]
        key = chain.get_key(), *kinds, ports, is_second, detail
        program = self._programs.pop(key, None)
        if program is None:
            function = functools.partial(
                chain.trace, is_second=is_second, unrolls=detail is Detail.VALUES
            )
            program = Program(function, chain.inputs, ports, detail)
        self._programs[key] = program
        if len(self._programs) > _MAX_PROGRAMS:
            del self._programs[next(iter(self._programs))]
        return program

    @with_usual_settings()
    def _run(self, chain: Chain, ports: Ports, step: int, is_second: bool) -> Any:
        with _lock:
            detail = Detail.BLAME
            if self._is_open and self._judge.measures_step(step):
                can_dump = self._judge.store.run.can_dump()
                detail = Detail.VALUES if can_dump else Detail.STATS
            program = self._compile(chain, ports, is_second, detail)
        return program, *program.run(chain.inputs)

    def run_first(self, chain: Chain, ports: Ports, step: int) -> list[Any]:
        """Runs the calls, which have not run yet, and returns their results."""
        program, results, findings = self._run(chain, ports, step, is_second=False)
        self._judge_run(program, findings, step, has_nan=None)
        return list(results)

    def run_again(
        self, chain: Chain, ports: Ports, step: int, has_nan: bool | None
    ) -> None:
        """`has_nan` says what the user's own run gave, where that is known."""
        program = findings = None
        try:
            program, _, findings = self._run(chain, ports, step, is_second=True)
        except Exception as error:  # The user's run has gone well, and goes on.
            reason = str(error).partition("\n")[0]
            self.note_gap(f"a call that fails with probes: {reason}")
        self._judge_run(program, findings, step, has_nan)

    def note_gap(self, what: str) -> None:
        with _lock:
            if self._is_open:
                self._judge.note_gap(what)

    def _judge_run(
        self,
        program: Program | None,
        findings: Findings | None,
        step: int,
        has_nan: bool | None,
    ) -> None:
        with _lock:
            if not self._is_open:
                return
            # Another thread may have had the first finding in the meantime.
            is_suspect = self._judge.looks_for_nan() and has_nan is not False
            store = self._judge.choose_store(is_suspect)
            had_nan = store.run.has_nan()
            if program and findings:
                self._add_table(store, program, findings, step)
            if has_nan and not store.run.has_nan():
                store.run.add_vanished_nan()
            if store.run.has_nan() and not had_nan:
                self._accuse(store, program, step)

    def _add_table(
        self, store: Store, program: Program, findings: Findings, step: int
    ) -> None:
        is_measured = self._judge.measures_step(step)
        store.run.set_step(step)
        if store is not self._judge.store:
            number = store.run.add_manifest(program.plan.text)
        elif (known := self._numbers.get(program)) is None:
            number = self._numbers[program] = store.run.add_manifest(program.plan.text)
        else:
            number = known
        rows = [SeenValue()] * program.num_rows
        for row, (kind, elements) in findings.values.items():
            rows[row] = describe(kind, elements)
        chosen = [
            is_measured
            and "exit" not in x
            and x["op"] != "stablehlo.optimization_barrier"  # Sonde adds those.
            and self._judge.selects(x["op"], x.get("module_path"))
            for x in program.plan.probes
        ]
        store.run.add_table(number, describe("f32", findings.table), rows, chosen)

    def _accuse(self, store: Store, program: Program | None, step: int) -> None:
        store.run.pause()
        report = store.read_report()
        site = Site.read(report["first_nan"])
        if report["vanished_nan"]:
            site = Site.without_op("vanished", step)
        error = self._judge.accuse(store, site or Site.without_op("unprobed", step))
        store.run.resume()
        if program and store is self._judge.store:
            store.run.add_file("step.mlir", program.plan.program)
        if self._judge.options.level == 2 and threading.get_ident() != self._owner:
            self._stray_error = self._stray_error or error
        self._judge.announce(error)
