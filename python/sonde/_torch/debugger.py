"""Calls the user's callbacks around each op."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from types import FrameType
from typing import Any

import numpy as np
import torch

from .._judge import Options, Store
from .._plan import Plan, attach_headers, make_plan
from .._probe import Probe
from .._run import SeenValue
from .._tools import run_tool
from . import ops
from .dataflow import Dataflow
from .events import Event
from .ops import Op
from .places import Place
from .printer import print_step
from .recorder import Recorder
from .sights import Detail
from .tensors import TYPE_NAMES, list_tensors, unwrap

Callback = Callable[..., str | None]


def _to_numpy(item: Any) -> Any:
    if isinstance(item, bool | int | float | complex):
        return np.array(item)
    parts = unwrap(item) if isinstance(item, torch.Tensor) else []
    if not parts:
        return None
    # NumPy has no such types.
    is_narrow = parts[0].is_floating_point() and parts[0].element_size() <= 2
    tensor = (
        parts[0].float() if is_narrow and parts[0].dtype != torch.half else parts[0]
    )
    return np.array(tensor.numpy(force=True))


def _list_arrays(item: Any) -> list[torch.Tensor]:
    return [tensor for tensor, view in list_tensors(item) if view[4] in TYPE_NAMES]


def _export(plan: Plan, headers: dict[str, str]) -> str:
    store = Store(Options())
    number = store.run.add_plan(plan.text)
    for index, probe in enumerate(plan.probes):
        values = [SeenValue()] * len(probe["values"])
        store.run.add_hit(number, index, values, headers.get(probe["name"]) or None)
    store.run.pause(is_complete=True)
    program = attach_headers(plan, number, store.run.part)
    return run_tool("translate", "--export-thunder", text=program)


class Debugger(Recorder):
    """With `only_traces`, it sees the calls of Thunder's traces and no other op."""

    def __init__(
        self, pre: Callback | None, post: Callback | None, only_traces: bool
    ) -> None:
        super().__init__()
        self._pre, self._post, self._only_traces = pre, post, only_traces
        self._headers: dict[str, str] = {}
        self._traces: Any = None
        self._names: dict[Any, str] = {}
        self._count = 0
        # With this, a compiled graph gives out all of its values.
        self.choose_detail = lambda op, place: Detail.FLAGS

    def _call(self, callback: Callback | None, probe: Probe, *values: Any) -> None:
        header = callback(probe, *values) if callback else None
        if not isinstance(header, str | None):
            kind = type(header).__name__
            raise TypeError(
                f"the callback of {probe.name} returned {kind}, and not a str"
            )
        self._headers[probe.name] = header or ""

    def _start(self, pre: Probe, post: Probe, operands: Sequence[Any]) -> Any:
        copies = [_to_numpy(operand) for operand in operands]
        self._call(self._pre, pre, *copies)
        return post, copies

    def run_op(
        self, function: Any, args: Any, kwargs: dict[str, Any], caller: FrameType | None
    ) -> Any:
        if self._only_traces:
            return function(*args, **kwargs)
        op, place = ops.describe(function), self.begin_op(caller)
        started = self.look_before(op, place, args, kwargs)
        result = function(*args, **kwargs)
        self.record(op, place, args, kwargs, result, started)
        return result

    def look_before(self, op: Op, place: Place, args: Any, kwargs: Any) -> Any:
        self._count += 1
        # This is the name that `trace-insert-debug` gives it later.
        stem = re.sub(r"[^\w]", "_", op.name.rpartition(".")[2])
        stem += "_" * stem[-1].isdigit() + str(self._count)
        file, line = place.user or (None, None)
        operands = _list_arrays([args, list(kwargs.values())])
        names = tuple(self._name(view) for _, view in list_tensors(operands))
        pre = Probe(
            name=f"debug_pre_{stem}",
            op=op.name,
            file=file,
            line=line,
            results=(),
            operands=names,
            module=place.module,
            phase="backward" if place.is_backward else "forward",
        )
        return self._start(pre, replace(pre, name=f"debug_post_{stem}"), operands)

    def _name(self, view: Any) -> str:
        return self._names.setdefault(view, f"t{len(self._names)}")

    def before_statement(
        self, traces: Any, op: Op, place: Place, operands: Any, pre: Any, post: Any
    ) -> Any:
        if not self._only_traces:
            return self.look_before(op, place, operands, {})
        self._traces = traces

        def describe(probe: dict[str, Any]) -> Probe:
            names = tuple(value.get("variable", "") for value in probe["values"])
            return Probe(
                name=probe["name"],
                op=probe["op"],
                file=probe["file"] or None,
                line=probe["line"] or None,
                results=names[: probe["results"]],
                operands=names[probe["results"] :],
                module=place.module,
                phase="backward" if place.is_backward else "forward",
            )

        return self._start(describe(pre), describe(post), operands)

    def record(
        self, op: Op, place: Place, args: Any, kwargs: Any, result: Any, before: Any
    ) -> Event:
        probe, operands = before
        event = super().record(op, place, args, kwargs, result, None)
        if self._only_traces:
            results = [result] if len(probe.results) == 1 else list(result)
        else:
            results = _list_arrays(result)
            names = tuple(self._name(view) for _, view in list_tensors(results))
            probe = replace(probe, results=names)
        outputs = tuple(_to_numpy(x) for x in results)
        output = outputs[0] if len(outputs) == 1 else outputs or None
        self._call(self._post, probe, output, *operands)
        return event

    def print_trace(self) -> str:
        """Returns what ran in Thunder's notation, with the callbacks' headers."""
        if self._traces:
            program, passes = self._traces.program, "trace-annotate-unpack,"
        else:
            flow = Dataflow(self.log.expand(), {}, merges=False)
            program, passes = print_step(flow, True, str), ""
        has_probes = (self._pre or self._post) and "trace.symbol" in program
        if not has_probes:
            return run_tool("translate", "--export-thunder", text=program)
        sides = f"pre={self._pre is not None} post={self._post is not None}"
        plan = make_plan(program, f"{passes}trace-insert-debug{{{sides}}}")
        return _export(plan, self._headers)
