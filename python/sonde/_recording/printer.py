"""Prints a recording as MLIR."""

from collections.abc import Iterator

from .literals import quote
from .stacks import Place, Stack, find_statement
from .trace import Call, Trace, Value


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


class _Printer:
    def __init__(self, trace: Trace) -> None:
        # With an accelerator, each tensor's type says where it is.
        self._states_placement = not trace.has_accelerator
        self._statements: dict[int, str | None] = {}
        self.locations = _Locations()

    def print_argument(self, value: Value, first_use: Stack | None) -> str:
        text = f"{value.name}: {value.type}"
        if value.is_on_host and self._states_placement:
            text += ' {trace.placement = "host"}'
        return (
            f"{text} loc({self.locations.get(first_use) if first_use else 'unknown'})"
        )

    def _list_attributes(self, call: Call) -> Iterator[str]:
        if call.placement and self._states_placement:
            yield f'trace.placement = "{call.placement}"'
        if call.parent:
            return
        if call.reason:
            yield f"trace.allow_sync = {quote(call.reason)}"
        if call.stack.visits > 1:
            yield "trace.repeated"
        if call.returns_number and call.stack.places:
            place = call.stack.places[0]
            if id(place) not in self._statements:
                self._statements[id(place)] = find_statement(place)
            if statement := self._statements[id(place)]:
                yield f'statement = "{statement}"'

    def print_call(self, call: Call, indent: str) -> Iterator[str]:
        names = ", ".join([value.name for value in call.results])
        attributes = ", ".join(self._list_attributes(call))
        operands = ", ".join([value.type for value in call.operands])
        results = ", ".join([value.type for value in call.results])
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


def print_trace(trace: Trace) -> str:
    printer = _Printer(trace)
    uses = {value: call.stack for call in trace.calls[::-1] for value in call.operands}
    arguments = ", ".join(
        printer.print_argument(x, uses.get(x)) for x in trace.arguments
    )
    body = [line for call in trace.calls for line in printer.print_call(call, "  ")]
    function = [f"func.func @recording({arguments}) {{", *body, "  return", "}", ""]
    return "\n".join(printer.locations.definitions + function)
