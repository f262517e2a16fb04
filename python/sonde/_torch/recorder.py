"""Logs each op that runs. This is the code that every op pays for."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from types import FrameType
from typing import Any

from torch import Tensor

from .._run import HAS_NAN
from . import ops, sights
from .events import Arrival, Event, Excuse, Exit, ExitKind, Log
from .ops import Kind, Op
from .places import Place, Places
from .sights import CLEAN, Detail, Looker, Sight, scan
from .tensors import FLOATS, View, get_view, is_plain, unwrap

#: What the tensors that an op writes held before it.
Before = dict[View, Sight]


def _show(argument: Any, tensors: list[tuple[Tensor, View]]) -> Any:
    """Returns an argument with views for its tensors, and adds those to a list."""
    if isinstance(argument, Tensor):
        if is_plain(argument):
            view = get_view(argument)
            tensors.append((argument, view))
            return view
        parts = [_show(part, tensors) for part in unwrap(argument)]
        return parts[0] if len(parts) == 1 else parts
    if isinstance(argument, list | tuple):
        return [_show(item, tensors) for item in argument]
    # Anything else may keep tensors alive.
    is_literal = type(argument).__module__ in ("builtins", "torch")
    return argument if is_literal and not isinstance(argument, dict) else ...


def list_tensors(item: Any) -> list[tuple[Tensor, View]]:
    tensors: list[tuple[Tensor, View]] = []
    _show(item, tensors)
    return tensors


def _get_argument(slot: ops.Slot, args: Any, kwargs: dict[str, Any]) -> Any:
    if isinstance(slot, str):
        return kwargs.get(slot)
    return args[slot] if slot < len(args) else None


def _split(args: Any, kwargs: dict[str, Any], result: Any) -> Iterator[Any]:
    """Yields the arguments and the result at each position of a `foreach` op."""
    count = len(args[0])

    def pick(item: Any, index: int) -> Any:
        return (
            item[index]
            if isinstance(item, list | tuple) and len(item) == count
            else item
        )

    for index in range(count):
        named = {name: pick(item, index) for name, item in kwargs.items()}
        yield [pick(item, index) for item in args], named, pick(result, index)


class Recorder:
    """Its owner sets the public attributes, and overrides the empty methods."""

    def __init__(self) -> None:
        self.log = Log()
        self.places = Places()
        self.looker = Looker()
        self.step = 0
        #: If false, ops only run.
        self.is_on = True
        #: Says what to keep of an op's results, besides their flags.
        self.choose_detail: Callable[[Op, Place], Detail] | None = None
        #: What excuses the NaNs of the ops that are running.
        self.excuse: Excuse | None = None
        self.awaits_forward = False
        self.max_entries = 20_000
        #: What the compilers have made for this recorder.
        self.callbacks: dict[Any, Any] = {}

    def on_forward(self) -> None:
        """Autograd records an op, while `awaits_forward` is set."""

    def on_full_log(self) -> None:
        """The log has more than `max_entries`."""

    def on_notable_op(self, op: Op) -> None:
        """The host has read a number, or a `GradScaler` has ended a step."""

    # These five tell of a training loop, with the listeners hidden.

    def running_backward(self, roots: Any, nodes: Any) -> AbstractContextManager[None]:
        return self.places.running_backward()

    def see_gradients(self, gradients: Any, accumulates: bool) -> None:
        """A backward pass has returned `gradients`, or has added them to `.grad`."""

    def before_update(self, optimizer: Any, frame: FrameType) -> None:
        """`frame` is that of the optimizer's step."""

    def after_update(self, optimizer: Any, frame: FrameType) -> None:
        """It is left out if the step fails."""

    def see_host_read(self, tensor: Tensor) -> None:
        """It is called after the read."""

    def release(self) -> None:
        """Drops what was compiled with probes."""
        self.callbacks.clear()
        if dynamo := sys.modules.get(f"{__package__}.dynamo"):
            dynamo.release(self)

    def begin_op(self) -> Place:
        place = self.places.capture()
        if not place.is_backward and len(self.log.entries) > self.max_entries:
            self.on_full_log()
        if self.places.note_node(place) and self.awaits_forward:
            self.on_forward()
        return place

    def note_nodes(self, first: int, place: Place) -> None:
        """Autograd's nodes from the number `first` on are of one op."""
        if self.places.note_node(place, first) and self.awaits_forward:
            self.on_forward()

    def run_op(self, function: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        if not self.is_on:
            return function(*args, **kwargs)
        op = ops.KNOWN.get(id(function)) or ops.describe(function)
        place = self.begin_op()
        before = self.look_before(op, place, args, kwargs)
        result = function(*args, **kwargs)
        if op.is_notable:
            self._record_notable(op, place, args, kwargs, result, before)
        else:
            self.record(op, place, args, kwargs, result, before)
        return result

    def _record_notable(
        self, op: Op, place: Place, args: Any, kwargs: Any, result: Any, before: Any
    ) -> None:
        if op.is_for_each:
            for own_args, own_kwargs, own_result in _split(args, kwargs, result):
                self.record(op, place, own_args, own_kwargs, own_result, before)
            return
        if op.name == ops.TAKES_DATA:
            for _, view in list_tensors(result):
                self.looker.clean.discard(view)
                self.looker.note_write(view)
                self.log.entries.append(Arrival(view[0], "data from Python"))
        self.record(op, place, args, kwargs, result, before)
        if op.name == ops.UPDATES_SCALE:
            self.on_notable_op(op)
        elif op.name in ops.READS_NUMBER and (flags := sights.to_flags(result)):
            for _, view in list_tensors(args[0]):
                self._log_exit(
                    Exit(ExitKind.HOST, place, self.step, view, Sight(flags))
                )
            self.on_notable_op(op)

    def look_before(
        self, op: Op, place: Place, args: Any, kwargs: Any
    ) -> Before | None:
        """Looks at what the op reads and then overwrites."""
        if not op.written:
            return None
        before = {}
        for slot in op.written:
            if slot not in op.unread:
                for tensor, view in list_tensors(_get_argument(slot, args, kwargs)):
                    before[view] = self.looker.recall(tensor, view)
        return before

    def before_statement(
        self, traces: Any, op: Op, place: Place, operands: Any, pre: Any, post: Any
    ) -> Any:
        """Takes the place of `look_before` in a Thunder trace, with its two probes."""
        if op.kind is not Kind.COMPUTES:
            return None
        # It works in place, on any of them.
        return {x[1]: self.looker.recall(*x) for x in list_tensors(operands)}

    def record(
        self, op: Op, place: Place, args: Any, kwargs: Any, result: Any, before: Any
    ) -> Event:
        operands: list[tuple[Tensor, View]] = []
        results: list[tuple[Tensor, View]] = []
        shown = [_show(argument, operands) for argument in args]
        named = {k: _show(x, operands) for k, x in kwargs.items()} if kwargs else kwargs
        _show(result, results)
        for slot in op.written:
            written = _get_argument(slot, args, kwargs)
            if written is not result:
                known = {view for _, view in results}
                results += [x for x in list_tensors(written) if x[1] not in known]
        event = Event(op, place, self.step, shown, named, [x[1] for x in results])
        self.log.entries.append(event)

        if op.kind is Kind.VIEWS and _all_alias(results, operands):
            return event
        looker = self.looker
        if looker.remembers_any():
            for _, view in results:
                looker.note_write(view)
        if op.kind is Kind.ALLOCATES or op.kind is Kind.RECEIVES:
            self._record_unwritten(event, operands, results, before)
            return event

        is_ordinary = True
        for tensor, view in results:
            if view[4] not in FLOATS:
                continue
            if tensor.is_cpu and sights.HOST_DEVICES and not scan(tensor, view):
                looker.clean.add(view)
            else:
                is_ordinary = False
        detail = self.choose_detail(op, place) if self.choose_detail else Detail.FLAGS
        if detail or not is_ordinary:
            self._look_closely(event, operands, results, before or {}, detail)
        return event

    def _record_unwritten(
        self, event: Event, operands: Any, results: Any, before: Before | None
    ) -> None:
        """Whoever reads the results next has to look at them."""
        if event.op.kind is Kind.ALLOCATES:
            self.looker.clean.difference_update(event.results)
            return
        read = set(event.list_operands())
        event.operand_sights = {
            view: (before or {}).get(view) or self.looker.recall(tensor, view)
            for tensor, view in operands
            if view in read
        }
        event.excuse = self.excuse
        for tensor, view in results:
            self.looker.note_write(view)
            self.looker.taint(tensor, view)

    def _look_closely(
        self, event: Event, operands: Any, results: Any, before: Before, detail: Detail
    ) -> None:
        looker = self.looker
        found = event.result_sights = [looker.look(*x, detail) for x in results]
        read = set(event.list_operands())
        intact = [x for x in operands if x[1] in read and x[1] not in event.results]
        flags = event.get_flags()
        # What an op has made was measured when it was made.
        seen = event.operand_sights = {
            view: before[view] for view in event.results if view in before
        }
        for tensor, view in intact:
            is_new = view not in looker.clean and view[0] not in looker.tainted
            seen[view] = looker.look(tensor, view, detail if is_new else Detail.FLAGS)

        if flags & HAS_NAN:
            closer = max(detail, Detail.EVIDENCE)
            found[:] = [looker.look(*x, closer) for x in results]
            for tensor, view in intact:
                seen[view] = looker.look(tensor, view, closer)
        elif flags and not detail and not any(x.flags for x in seen.values()):
            found[:] = [looker.look(*x, Detail.SUMMARY) for x in results]

        for (tensor, view), sight in zip(results, found, strict=True):
            if sight.flags or sight is not CLEAN and looker.has_queue():
                looker.taint(tensor, view)
        event.is_measured = bool(detail)
        event.excuse = self.excuse
        self.log.notable.append(event)

    def _log_exit(self, found: Exit) -> None:
        self.log.entries.append(found)
        self.log.exits.append(found)

    def add_exit(
        self, kind: ExitKind, place: Place, item: Any, owner: Any = None
    ) -> list[Exit]:
        """Looks at the tensors in `item`. `owner` is a parameter."""
        added = []
        for tensor, view in list_tensors(item):
            # These two may have been written by NumPy since an op last did.
            if kind is ExitKind.HOST or kind is ExitKind.RESULT:
                sight = self.looker.look(tensor, view, Detail.FLAGS)
            else:
                sight = self.looker.recall(tensor, view)
            if sight is not CLEAN:
                storages = [view[0] for _, view in list_tensors(owner)] or [None]
                added.append(Exit(kind, place, self.step, view, sight, storages[0]))
                self._log_exit(added[-1])
        return added


def _all_alias(results: Any, operands: Any) -> bool:
    if len(results) == 1 and operands and results[0][1][0] == operands[0][1][0]:
        return True
    storages = {view[0] for _, view in operands}
    return all(view[0] in storages for _, view in results)
