"""Prints statements as trace IR."""

from collections.abc import Callable, Iterator
from typing import Any

from .._recording.literals import print_literal, print_word, quote
from .dataflow import Dataflow, Statement, Value
from .events import Exit, ExitKind
from .ops import Kind
from .places import Place
from .tensors import TYPE_NAMES


def _print_place(place: Place) -> str:
    lines = filter(None, (place.library, place.user))
    frames = [f"{quote(file)}:{line or 0}:0" for file, line in lines] or ["unknown"]
    text = frames[0] if len(frames) == 1 else f"callsite({frames[0]} at {frames[1]})"
    scope = ["trace.backward"] if place.is_backward else []
    if place.module is not None:
        scope.append(f"trace.module = {quote(place.module)}")
    return f"fused<{{{', '.join(scope)}}}>[{text}]" if scope else text


def _get_dependence(statement: Statement) -> str | None:
    op = statement.event.op
    if statement.is_view:
        return "copy"
    if op.kind is Kind.RECEIVES:
        return "ranks"
    return "elementwise" if op.is_elementwise else None


class _Printer:
    def __init__(self, is_exact: bool) -> None:
        self._is_exact = is_exact
        self._names: dict[Value, str] = {}
        self.places: dict[Place, str] = {}

    def name(self, value: Value) -> str:
        return self._names.setdefault(value, f"%t{len(self._names)}")

    def print_type(self, value: Value) -> str:
        shape, dtype = value.view[2], value.view[4]
        sizes = "".join(f"{size if self._is_exact else '?'}x" for size in shape)
        return f"tensor<{sizes}{TYPE_NAMES[dtype]}>"

    def _print_argument(self, argument: Any, operands: Iterator[Value] | None) -> str:
        if type(argument) is list:
            items = [self._print_argument(item, operands) for item in argument]
            return f"[{', '.join(items)}]"
        if type(argument) is not tuple:
            return print_literal(argument)
        if operands and argument[4] in TYPE_NAMES:
            return self.name(next(operands))
        return 'object("Tensor")'

    def _print_arguments(self, statement: Statement) -> Iterator[str]:
        if not self._is_exact:
            yield from map(self.name, statement.operands)
            return
        operands = iter(statement.operands)
        for slot, argument in statement.event.list_arguments():
            is_read = slot not in statement.event.op.unread
            text = self._print_argument(argument, operands if is_read else None)
            yield f"{print_word(slot)} = {text}" if isinstance(slot, str) else text

    def print_statement(self, statement: Statement) -> str:
        event = statement.event
        call = f"{quote(event.op.name)}({', '.join(self._print_arguments(statement))})"
        if dependence := _get_dependence(statement):
            call += f' {{dependence = "{dependence}"}}'
        names = ", ".join(map(self.name, statement.results))
        operands = ", ".join(map(self.print_type, statement.operands))
        results = ", ".join(map(self.print_type, statement.results))
        place = self.places.setdefault(event.place, f"#loc{len(self.places)}")
        return (
            f"  {names and names + ' = '}trace.symbol {call}"
            f" : ({operands}) -> ({results}) loc({place})"
        )


def print_step(flow: Dataflow, is_exact: bool, name_exit: Callable[[Exit], str]) -> str:
    """The results are the exits, and then a number, so that there is one.

    Unless it `is_exact`, it leaves out sizes and literals, so that steps which
    differ only in those share a plan.
    """
    printer = _Printer(is_exact)
    arguments = [
        f"{printer.name(x)}: {printer.print_type(x)} {{sonde.name = {quote(x.name)}}}"
        for x in flow.inputs
    ]
    body = [printer.print_statement(statement) for statement in flow.statements]
    names, types, results = [], [], []
    for found, value, _ in flow.exits:
        names.append(printer.name(value))
        types.append(printer.print_type(value))
        role = ', sonde.role = "loss"' if found.kind is ExitKind.LOSS else ""
        results.append(f"{types[-1]} {{sonde.name = {quote(name_exit(found))}{role}}}")
    lines = [f"{alias} = loc({_print_place(x)})" for x, alias in printer.places.items()]
    signature = (
        f"({', '.join([*arguments, '%end: f32'])}) -> ({', '.join([*results, 'f32'])})"
    )
    lines += [
        f"func.func @step{signature} {{",
        *body,
        f"  return {', '.join([*names, '%end'])} : {', '.join([*types, 'f32'])}",
        "}",
    ]
    return "\n".join(lines)
