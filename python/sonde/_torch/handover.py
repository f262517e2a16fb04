"""Hands what a step's ops saw to the library that judges it."""

from collections.abc import Callable

from .._judge import Judge, Store
from .._plan import Plan, attach_headers
from .._run import HAS_NAN, ROUGH, SeenValue, describe_value
from .._site import NanError, Site
from .dataflow import Dataflow, Statement, Value
from .events import Exit
from .printer import print_step
from .reproducer import print_reproducer
from .sights import CLEAN, Sight
from .tensors import FLOATS, TYPE_NAMES

_Seen = list[tuple[Value, Sight | None]]


def _describe(seen: _Seen) -> list[SeenValue]:
    return [(sight or CLEAN).describe(value.view) for value, sight in seen]


def _write_header(seen: _Seen) -> str:
    lines = []
    for value, sight in seen:
        line = f"{TYPE_NAMES[value.view[4]]}{list(value.view[2])}"
        if sight and sight.flags:
            line += " holds NaN" if sight.flags & HAS_NAN else " holds an infinity"
        elif sight and value.view[4] in FLOATS:
            line += " is finite"
        lines.append(line)
    return "\n".join(lines)


def _add_hits(store: Store, number: int, flow: Dataflow, is_whole: bool) -> None:
    """Each statement has a pre and a post probe, and the exits come after those."""
    run = store.run
    for index, statement in enumerate(flow.statements):
        is_measured = statement.event.is_measured
        if not (is_whole or is_measured):
            continue
        operands: _Seen = [(x, statement.get_sight(x)) for x in statement.operands]
        results: _Seen = [(x, x.sight) for x in statement.results]
        values = _describe(results + operands)
        run.set_step(statement.event.step)
        for probe, own, subjects in (
            (2 * index, values[len(results) :], operands),
            (2 * index + 1, values, results),
        ):
            header = None if is_measured else _write_header(subjects)
            run.add_hit(number, probe, own, header)

    first = 2 * len(flow.statements)
    exits = [sight.describe(value.view) for _, value, sight in flow.exits]
    for index, seen in enumerate([*exits, describe_value("f32", (), ROUGH[0])]):
        run.add_hit(number, first + index, [seen], None)


def _find_statement(flow: Dataflow, plan: Plan, site: Site) -> Statement:
    names = [probe["name"] for probe in plan.probes]
    return flow.statements[names.index(site.probe) // 2]


def hand_over(
    judge: Judge,
    flow: Dataflow,
    name_exit: Callable[[Exit], str],
    is_suspect: bool,
    is_whole: bool,
) -> NanError | None:
    """Returns the finding, if there is one.

    Only the ops that were measured are stored, unless the step `is_whole`.
    """
    store = judge.choose_store(is_suspect)
    run = store.run
    had_nan = run.has_nan()
    # A diff tells ops apart by their constants.
    is_exact = is_suspect or not judge.measures or "dump" in judge.options.probes
    plan, number = store.add_plan(print_step(flow, is_exact, name_exit))
    _add_hits(store, number, flow, is_whole)
    is_kept = store is judge.store and judge.options.folder is not None
    # Each pause would store the last hits again, whatever `max_hits` says.
    if not is_whole and (judge.has_program or not is_kept):
        return None
    # A run that is killed then holds no NaN that is known to be discarded.
    run.pause()

    error = script = None
    if run.has_nan() and not had_nan:
        site = Site.read(store.read_report()["first_nan"])
        if site and site.origin == "op":
            script = print_reproducer(_find_statement(flow, plan, site))
        if script:
            run.resume()
            run.add_file("nan/reproducer.py", script)
            run.pause()
        error = judge.accuse(store, site)
    program = None
    if is_kept and (error or not judge.has_program):
        program = attach_headers(plan, number, run.part)
        judge.has_program = True
    run.resume()
    if program:
        run.add_file("step.mlir", program)
    return error
