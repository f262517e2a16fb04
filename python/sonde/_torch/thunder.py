"""Puts probes into the traces that Thunder's executors run.

Sonde's passes read the traces and plan the probes. Each then becomes a line in
Thunder's own text, which runs in place of the trace while a thread is watched.
"""

import functools
import keyword
import sys
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import thunder
from thunder.core.interpreter import InterpreterRuntimeCtx

from .._patching import replaced
from .._plan import Plan, make_plan
from .._tools import run_tool
from . import ops
from .listening import find_listeners, hidden
from .places import Place, choose_lines, join_paths
from .thunder_places import find_modules, locate_call

_TRACE = "<trace>"


def _print_tuple(values: list[dict[str, Any]]) -> str:
    names = [value.get("variable", "") for value in values]
    usable = [
        x if x.isidentifier() and not keyword.iskeyword(x) else "None" for x in names
    ]
    return f"({''.join(f'{name}, ' for name in usable)})"


class ProbedTraces:
    """A forward, and its backward if it has one."""

    def __init__(self, traces: list[Any]) -> None:
        texts = [f"{trace}\n" for trace in traces]
        #: The IR, with no probes.
        self.program = run_tool("translate", "--import-thunder", text="".join(texts))
        self.plan: Plan | None = None
        self._statements: list[tuple[ops.Op, dict[str, Any], dict[str, Any]]] = []
        if "trace.symbol" in self.program:
            self.plan = make_plan(
                self.program, "trace-annotate-unpack,trace-insert-debug"
            )
        lines = "".join(texts).split("\n")
        self._add_calls(lines)
        self.functions = []
        for trace, text in zip(traces, texts, strict=True):
            count = text.count("\n")
            self.functions.append(self._compile(trace, "\n".join(lines[:count])))
            del lines[:count]

    def _add_calls(self, lines: list[str]) -> None:
        probes = [x for x in self.plan.probes if "exit" not in x] if self.plan else []
        for index, (pre, post) in enumerate(
            zip(probes[::2], probes[1::2], strict=True)
        ):
            self._statements.append((ops.describe_call(post["op"]), pre, post))
            line = post.get("trace_line", post["line"]) - 1
            results = _print_tuple(post["values"][: post["results"]])
            lines[line] = (
                f"  _started = _sonde_pre({index}, {_print_tuple(pre['values'])})\n"
                f"{lines[line]}\n"
                f"  _sonde_post(_started, {results})"
            )

    def _compile(self, trace: Any, text: str) -> Callable[..., Any]:
        name = trace.siginfo().name
        running: list[tuple[Any, Place]] = []
        names = trace.python_ctx() | {
            "thunder": thunder,
            "__function_obj": trace.fn,
            "_sonde_pre": functools.partial(self._before, running, find_modules(trace)),
            "_sonde_post": self._after,
        }
        exec(compile(text, f"thunder.{name}", "exec"), names)

        def run(*args: Any) -> Any:
            with hidden() as listeners:
                running[:] = [
                    (x, x.begin_op(sys._getframe())) for x in listeners if x.is_on
                ]
                try:
                    return names[name](*args)
                finally:
                    running.clear()

        return run

    def _before(
        self,
        running: list[Any],
        modules: dict[str, str | None],
        index: int,
        operands: Any,
    ) -> list[Any]:
        op, pre, post = self._statements[index]
        lines = [(post["file"], post["line"])] if post["file"] != _TRACE else []
        user, library = choose_lines(lines)
        module = (
            modules.get(post["values"][0].get("variable")) if post["results"] else None
        )
        started = []
        for listener, around in running:
            is_backward = post.get("backward", False)
            path = join_paths(around.module, module)
            place = Place(user or around.user, library, path, is_backward)
            before = listener.before_statement(self, op, place, operands, pre, post)
            started.append((listener, op, place, operands, before))
        return started

    @staticmethod
    def _after(started: list[Any], results: Any) -> None:
        while started:
            listener, op, place, operands, before = started.pop()
            result = results[0] if len(results) == 1 else results
            listener.record(op, place, operands, {}, result, before)


def _get_function(entry: Any, field: str, position: int) -> Any:
    original = entry[entry._fields.index(field)]
    listeners = find_listeners()
    if original is None or not listeners:
        return original
    known = listeners[-1].callbacks
    forward = entry.computation_traces[-1]
    if id(forward) not in known:
        backward = (
            entry.backward_traces[-1:]
            if entry[entry._fields.index("backward_fn")]
            else []
        )
        with hidden():
            known[id(forward)] = forward, ProbedTraces([forward, *backward])
    return known[id(forward)][1].functions[position]


def install(undo: ExitStack) -> None:
    name = "get_current_user_source_location"
    original = getattr(InterpreterRuntimeCtx, name)
    undo.enter_context(
        replaced(InterpreterRuntimeCtx, name, lambda x: locate_call(original, x))
    )
    for position, field in enumerate(("computation_fn", "backward_fn")):
        getter = functools.partial(_get_function, field=field, position=position)
        undo.enter_context(replaced(thunder.CacheEntry, field, property(getter)))
