"""Prints a recording as MLIR."""

from collections import defaultdict
from collections.abc import Iterator

from .literals import quote
from .stacks import Place, Stack, find_statement
from .trace import Call, Tally, Trace, Value


class _Locations:
    """Gives each stack an alias. Stacks share the aliases of their callers."""

    def __init__(self) -> None:
        self.definitions: list[str] = []
        self._frames: dict[tuple[int, str], str] = {}
        self._stacks: dict[Stack, str] = {}

    def get(self, stack: Stack) -> str:
        if stack not in self._stacks:
            alias = ""
            for place in reversed(stack.places):
                key = id(place), alias
                if key not in self._frames:
                    self._frames[key] = self._define(place, alias)
                alias = self._frames[key]
            self._stacks[stack] = alias or "unknown"
        return self._stacks[stack]

    def _define(self, place: Place, caller: str) -> str:
        (line, column), code = place.span[0], place.code
        frame = f"{quote(code.co_name)}({quote(code.co_filename)}:{line}:{column + 1})"
        if caller:
            frame = f"callsite({frame} at {caller})"
        alias = f"#loc{len(self.definitions)}"
        self.definitions.append(f"{alias} = loc({frame})")
        return alias


def _print_type(value: Value) -> str:
    if value.type is None:
        return "!trace.any"
    device = f"cuda:{value.side.index or 0}" if value.side.is_on_device else "cpu"
    return f'tensor<{value.type}, #trace.device<"{device}">>'


def _find_repeats(tally: Tally) -> tuple[set[Stack], set[Stack]]:
    """Returns the stacks that made a call again, and those that did in another step."""
    moments: defaultdict[Stack, set[int]] = defaultdict(set)
    rounds: defaultdict[Stack, set[int]] = defaultdict(set)
    for call, visits in list(tally.visits.items()):
        for moment, round_ in visits.first, visits.last:
            moments[call.stack].add(moment)
            rounds[call.stack].add(round_)
    repeated = {stack for stack, seen in moments.items() if len(seen) > 1}
    at_each_step = {stack for stack, seen in rounds.items() if len(seen) > 1}
    return repeated, at_each_step or repeated


class _Printer:
    def __init__(self, trace: Trace, tally: Tally) -> None:
        self._tally = tally
        self._repeated, self._at_each_step = _find_repeats(tally)
        values = trace.arguments + [x for call in trace.calls for x in call.results]
        # A trace that names only the CPU would be checked as if it were moved.
        self._types_place = any(x.type and x.side.is_on_device for x in values)
        self.locations = _Locations()

    def _state_placement(self, values: list[Value]) -> list[str]:
        if not values or (self._types_place and all(x.type for x in values)):
            return []
        side = "device" if any(x.side.is_on_device for x in values) else "host"
        return [f'trace.placement = "{side}"']

    def print_argument(self, value: Value, first_use: Stack | None) -> str:
        attributes = "".join(f" {{{text}}}" for text in self._state_placement([value]))
        location = self.locations.get(first_use) if first_use else "unknown"
        return f"{value.name}: {_print_type(value)}{attributes} loc({location})"

    def _list_attributes(self, call: Call) -> Iterator[str]:
        yield from self._state_placement(call.results)
        if call.parent:
            return
        visits = self._tally.visits.get(call)
        yield f"trace.count = {visits.count if visits else 0}"
        if call.reason:
            yield f"trace.allow_sync = {quote(call.reason)}"
        if call.stack in self._repeated:
            yield "trace.repeated"
        if call.stack in self._at_each_step:
            yield "trace.each_step"
        if call.is_assumed:
            yield "trace.assumed"
        if call.stack.places:
            place = call.stack.places[0]
            if call.returns_number and (statement := find_statement(place)):
                yield f'statement = "{statement}"'
            yield f"within = {quote(place.code.co_qualname)}"

    def print_call(self, call: Call, indent: str) -> Iterator[str]:
        names = ", ".join([value.name for value in call.results])
        attributes = ", ".join(self._list_attributes(call))
        operands = ", ".join(map(_print_type, call.operands))
        results = ", ".join(map(_print_type, call.results))
        line = (
            f"{indent}{names and names + ' = '}trace.symbol {quote(call.callee)}"
            f"({call.arguments}){attributes and ' {' + attributes + '}'}"
            f" : ({operands}) -> ({results})"
        )
        if call.body:
            yield line + " {"
            for inner in call.body:
                yield from self.print_call(inner, indent + "  ")
            yield f"{indent}  trace.yield"
            line = indent + "}"
        yield f"{line} loc({self.locations.get(call.stack)})"

    def print_gap(self, reason: str, stack: Stack) -> str:
        return (
            f'  trace.symbol "sonde.gap"() {{trace.not_judged = {quote(reason)}}}'
            f" : () -> () loc({self.locations.get(stack)})"
        )

    def print_program(self, call: Call) -> str:
        attributes = [x for x in self._list_attributes(call) if x.startswith("trace.")]
        location = self.locations.get(call.stack)
        # Ops share a waiver only if they say how often they ran.
        waiver = 'trace.allow_sync = "'
        run = "".join(f"{x}, " for x in attributes if not x.startswith(waiver))
        program = (call.program or "").replace(waiver, run + waiver)
        return (
            f"module attributes {{{', '.join(attributes)}}} {{\n{program}\n}}"
            f" loc({location})"
        )


def print_trace(trace: Trace, tally: Tally) -> str:
    printer = _Printer(trace, tally)
    # Other threads may go on adding to the trace.
    calls = list(trace.calls)
    lines = [
        line for x in calls if not x.program for line in printer.print_call(x, "  ")
    ]
    lines += [printer.print_gap(*gap) for gap in tally.gaps.items()]
    uses = {value: call.stack for call in calls[::-1] for value in call.operands}
    arguments = [printer.print_argument(x, uses.get(x)) for x in trace.arguments]
    lines = [
        f"func.func @recording({', '.join(arguments)}) {{",
        *lines,
        "  return",
        "}",
    ]
    lines += [printer.print_program(x) for x in calls if x.program]
    return "\n".join([*printer.locations.definitions, *lines, ""])
