"""Turns a log, in which ops write memory, into statements that define values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from .._run import HAS_NAN
from .events import Arrival, Event, Excuse, Exit, ExitKind, list_views
from .ops import Kind, Op
from .sights import CLEAN, Sight
from .tensors import TYPE_NAMES, View

#: It stands for views that were not logged, of all that wrote their memory.
_MERGE = Op("sonde.view", Kind.VIEWS)
_READ = Op("sonde.read")
#: Of the clean writes into one storage, only the last few are kept.
_MAX_CLEAN_WRITES = 4


@dataclass(eq=False)
class Value:
    view: View
    #: The statement that defines it, or else the name of an input.
    maker: "Statement | None" = None
    name: str = ""
    #: What it was seen to hold, or None.
    sight: Sight | None = None
    #: For a view, the computed values and inputs whose elements it may have.
    roots: list["Value"] = field(default_factory=list)
    excuse: Excuse | None = None

    def list_roots(self) -> list["Value"]:
        return self.roots or [self]

    def get_kind(self) -> Kind | None:
        return self.maker.event.op.kind if self.maker else None

    def may_hold(self, flags: int) -> bool:
        """Returns true if this computed value or input explains `flags`."""
        if self.maker is None:
            return True
        own = self.sight.flags if self.sight else 0
        # A NaN may hide infinities.
        return bool(own & HAS_NAN or own and not flags & HAS_NAN)


@dataclass(eq=False)
class Statement:
    event: Event
    operands: list[Value] = field(default_factory=list)
    results: list[Value] = field(default_factory=list)
    #: Whether its results are only views of its operands.
    is_view: bool = False

    def get_sight(self, operand: Value) -> Sight | None:
        """Returns what an operand was seen to hold, as exactly as that is known."""
        own = (self.event.operand_sights or {}).get(operand.view)
        if own and (own.summary or own.copy is not None):
            return own
        return operand.sight or own


class Dataflow:
    """`names` has the inputs' names, by storage.

    Unless it `merges`, a tensor that was written through another view is an input.
    """

    def __init__(
        self, entries: list[Any], names: Mapping[Any, str], merges: bool = True
    ) -> None:
        self._merges = merges
        self.inputs: list[Value] = []
        self.statements: list[Statement] = []
        #: Those that are a finding if they hold a NaN, and that hold a special.
        self.exits: list[tuple[Exit, Value, Sight]] = []
        self._names = dict(names)
        self._views: dict[Any, dict[View, Value]] = {}
        self._writes: dict[Any, list[Value]] = {}
        for entry in entries:
            if isinstance(entry, Event):
                self._add_event(entry)
            elif isinstance(entry, Arrival):
                self._names.setdefault(entry.storage, entry.name)
                self._views.pop(entry.storage, None)
                self._writes.pop(entry.storage, None)
            elif entry.sight.flags and not entry.is_unused:
                self._add_exit(entry)

    def _add_input(self, view: View) -> Value:
        value = Value(view, name=self._names.get(view[0], "a tensor from outside"))
        self.inputs.append(value)
        self._writes.setdefault(view[0], []).append(value)
        return value

    def _add_own(self, op: Op, user: Any, operands: list[Value], view: View) -> Value:
        """Adds a statement that did not run, just before `user`."""
        views = [operand.view for operand in operands]
        event = Event(op, user.place, user.step, views, {}, [view])
        statement = Statement(event, operands, is_view=op.kind is Kind.VIEWS)
        statement.results.append(Value(view, statement))
        self.statements.append(statement)
        return statement.results[0]

    def _find(self, view: View, flags: int, user: Any) -> Value:
        """Returns the value that `user` read, and saw `flags` in."""
        views = self._views.setdefault(view[0], {})
        value = views.get(view)
        writes = self._writes.get(view[0], [])
        if value is None and self._merges and any(write.maker for write in writes):
            value = self._add_own(_MERGE, user, list(writes), view)
            value.roots = [root for write in writes for root in write.list_roots()]
            _take_dump(value, user)
        if value is None or flags and not self._explain(value, flags):
            value = self._add_input(view)
        views[view] = value
        return value

    def _explain(self, value: Value, flags: int) -> bool:
        """Returns false if something that is no op must have written the value."""
        roots = value.list_roots()
        received = [root for root in roots if root.get_kind() is Kind.RECEIVES]
        if not received and any(root.may_hold(flags) for root in roots):
            return True
        allocated = [root for root in roots if root.get_kind() is Kind.ALLOCATES]
        for root in received or allocated:
            root.sight = Sight(flags | (root.sight.flags if root.sight else 0))
        return bool(received or allocated)

    def _find_excuse(self, value: Value, flags: int, is_old: bool) -> Excuse | None:
        """With `is_old`, what an input holds has not been read either."""
        excuses = {
            Excuse.UNREAD if is_old and not root.maker else root.excuse
            for root in value.list_roots()
            if root.may_hold(flags)
        }
        return excuses.pop() if len(excuses) == 1 else None

    def _inherit_excuse(self, statement: Statement) -> Excuse | None:
        event = statement.event
        excuses = set()
        for operand in statement.operands:
            sight = (event.operand_sights or {}).get(operand.view, CLEAN)
            if sight.flags:
                is_old = operand.view in event.results
                excuses.add(self._find_excuse(operand, sight.flags, is_old))
        if excuses == {Excuse.SCALED} or excuses == {Excuse.UNREAD} and event.op.moves:
            return excuses.pop()
        return None

    def _define(self, value: Value, is_in_place: bool) -> None:
        storage = value.view[0]
        earlier = self._writes.get(storage, []) if is_in_place else []
        earlier = [write for write in earlier if write.view != value.view]
        needed = [x for x in earlier[:-_MAX_CLEAN_WRITES] if _may_matter(x)]
        self._writes[storage] = [*needed, *earlier[-_MAX_CLEAN_WRITES:], value]
        self._views[storage] = {value.view: value}

    def _is_delivery(self, statement: Statement) -> bool:
        """Gloo ends some collectives with a copy, from memory of its own."""
        if statement.event.op.name != "aten.copy_" or not statement.event.results:
            return False
        writes = self._writes.get(statement.event.results[0][0], [])
        is_awaited = bool(writes) and writes[-1].get_kind() is Kind.RECEIVES
        sources = [root for x in statement.operands for root in x.list_roots()]
        return is_awaited and not any(source.maker for source in sources)

    def _add_event(self, event: Event) -> None:
        statement = Statement(event)
        seen = event.operand_sights or {}
        for view in event.list_operands():
            if view[4] not in TYPE_NAMES:
                continue
            flags = seen.get(view, CLEAN).flags
            statement.operands.append(self._find(view, flags, event))
        if self._is_delivery(statement):
            return
        self.statements.append(statement)
        storages = {v[0] for _, x in event.list_arguments() for v in list_views(x)}
        kind = event.op.kind
        statement.is_view = kind is Kind.VIEWS and (
            event.is_derived or all(view[0] in storages for view in event.results)
        )
        if event.get_flags() or kind is Kind.RECEIVES:
            event.excuse = event.excuse or self._inherit_excuse(statement)

        sights = event.result_sights or [CLEAN] * len(event.results)
        for view, sight in zip(event.results, sights, strict=True):
            if view[4] not in TYPE_NAMES:
                continue
            value = Value(view, statement, excuse=event.excuse)
            statement.results.append(value)
            if statement.is_view:
                value.roots = [x for y in statement.operands for x in y.list_roots()]
                event.is_measured &= not _is_partly_unwritten(value)
                value.sight = sight if event.is_measured else None
            elif kind is Kind.ALLOCATES:
                value.excuse = Excuse.UNREAD
            elif kind is not Kind.RECEIVES:
                value.sight = sight
            if statement.is_view and view[0] in storages:
                self._views.setdefault(view[0], {})[view] = value
            else:
                self._define(value, is_in_place=view[0] in storages)

    def _add_exit(self, found: Exit) -> None:
        sight = found.sight
        value = self._find(found.view, sight.flags, found)
        if found.is_scaled and value.maker and value.maker.operands:
            # Scaling may overflow, and then the step is skipped.
            seen = value.maker.event.operand_sights or {}
            value = value.maker.operands[0]
            sight = seen.get(value.view, CLEAN)
        excuse = self._find_excuse(value, sight.flags, is_old=False)
        is_kept = found.kind in (ExitKind.PARAMETER, ExitKind.STATE)
        is_read = found.kind in (ExitKind.LOSS, ExitKind.GRADIENT)
        if (
            not sight.flags
            or excuse
            and not is_kept
            and not (is_read and excuse is Excuse.UNREAD)
        ):
            return
        computed = [root for root in value.list_roots() if root.maker]
        if not any(root.may_hold(sight.flags) for root in computed):
            if computed and found.kind is ExitKind.RESULT:
                return  # The part of an input that no op has written.
            # Blame goes back to an op, so one has to read the input.
            value = self._add_own(_READ, found, [value], value.view)
            assert value.maker is not None
            value.sight = sight
            value.maker.event.operand_sights = {value.view: sight}
        self.exits.append((found, value, sight))


def _is_partly_unwritten(value: Value) -> bool:
    return any(root.get_kind() is Kind.ALLOCATES for root in value.roots)


def _take_dump(merged: Value, user: Any) -> None:
    """A diff follows a write through a view only if it sees the whole afterwards."""
    if not isinstance(user, Event) or _is_partly_unwritten(merged):
        return
    sights = dict(user.operand_sights or {})
    if user.op.kind is Kind.VIEWS:
        sights.update(zip(user.results, user.result_sights or (), strict=False))
    sight = sights.get(merged.view)
    if sight and sight.copy is not None and user.is_measured:
        assert merged.maker is not None
        merged.sight, merged.maker.event.is_measured = sight, True


def _may_matter(write: Value) -> bool:
    return write.sight is None or bool(write.sight.flags)
