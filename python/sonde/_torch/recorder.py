"""Logs each op that runs. This is the code that every op pays for."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from types import FrameType
from typing import Any

from torch import Tensor, int64, is_grad_enabled
from torch.nn import Parameter

from .._run import HAS_INFINITY, HAS_NAN
from . import ops, sights
from .events import Arrival, Event, Excuse, Exit, ExitKind, list_views
from .ops import Kind, Op
from .places import Place, Places, is_optimizer
from .sights import CLEAN, Detail, Sight, scan
from .team import Team
from .tensors import FLOATS, View, find_storage, list_tensors, show

#: What the tensors that an op writes held before it.
Before = dict[View, Sight]
Tensors = list[tuple[Tensor, View]]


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
    """It serves one thread, and the backward passes which that starts.

    Its owner sets the public attributes, and overrides the empty methods.
    """

    def __init__(self, team: Team | None = None) -> None:
        self.team = team or Team()
        self.log, self.looker = self.team.log, self.team.looker
        self.places = Places(self.team.members[0].places if team else None)
        self.step = 0
        #: If false, ops only run.
        self.is_on = True
        #: Says what to keep of an op's results, besides their flags.
        self.choose_detail: Callable[[Op, Place], Detail] | None = None
        #: What excuses the NaNs of the ops that are running.
        self.excuse: Excuse | None = None
        #: If true, all that the next ops can read is known to be finite.
        self.is_skimming = False
        self.logs_views = True
        self.awaits_forward = False
        self.max_entries = 20_000
        #: What the compilers have made for this recorder.
        self.callbacks: dict[Any, Any] = {}
        #: What the last op that picks an index has picked it by, if that is suspect.
        self._choices: list[Exit] = []

    def on_forward(self) -> None:
        """Autograd records an op, while `awaits_forward` is set."""

    def on_full_log(self) -> None:
        """The log has more than `max_entries`."""

    def on_gap(self, what: str) -> None:
        """Something has run that cannot be judged."""

    def on_host_read(self) -> None:
        """The host has read a NaN or an infinity."""

    def see_number_read(self, tensor: Tensor) -> None:
        """The host has read the one element of `tensor`."""

    def on_scale(self, scale: Tensor) -> None:
        """A `GradScaler` has ended a step."""

    # These five tell of a training loop, with the listeners hidden.

    def running_backward(self, roots: Any, nodes: Any) -> AbstractContextManager[None]:
        return self.places.running_backward()

    def see_gradients(self, gradients: Any, accumulates: bool) -> None:
        """A backward pass has returned `gradients`, or has added them to `.grad`."""

    def before_update(
        self, optimizer: Any, frame: FrameType, has_closure: bool
    ) -> None:
        """`frame` is that of the optimizer's step."""

    def after_update(self, optimizer: Any, frame: FrameType) -> None:
        """It is left out if the step fails."""

    def see_host_read(self, tensor: Tensor) -> None:
        """It is called after the read."""

    def forget_tensor(self, tensor: Tensor) -> None:
        """No weak reference to it may be kept."""

    def release(self) -> None:
        """Drops what was compiled with probes."""
        self.callbacks.clear()
        if dynamo := sys.modules.get(f"{__package__}.dynamo"):
            dynamo.release(self)

    def begin_op(self, caller: FrameType | None) -> Place:
        place = self.places.locate(caller)
        if not place.is_backward and len(self.log.entries) > self.max_entries:
            self.on_full_log()
        if self.places.note_node(place) and self.awaits_forward:
            self.on_forward()
        return place

    def note_nodes(self, first: int, place: Place) -> None:
        """Autograd's nodes from the number `first` on are of one op."""
        if self.places.note_node(place, first) and self.awaits_forward:
            self.on_forward()

    def run_op(
        self, function: Any, args: Any, kwargs: dict[str, Any], caller: FrameType | None
    ) -> Any:
        # Steps are counted all the same.
        if not self.is_on and self.awaits_forward and is_grad_enabled():
            self.begin_op(caller)
        if not self.is_on:
            return function(*args, **kwargs)
        op = ops.KNOWN.get(id(function)) or ops.describe(function)
        # An update that fails never says that it has ended.
        self.is_skimming = self.is_skimming and is_optimizer(caller)
        if self.is_skimming:
            return self._skim(op, function, args, kwargs, caller)
        if op.kind is Kind.VIEWS and not (self.logs_views or op.is_notable):
            return self._run_view(op, function, args, kwargs, caller)
        place = self.begin_op(caller)
        # `resize_` keeps the elements that were there, so their NaNs keep their maker.
        if op.kind is Kind.ALLOCATES and op.written and self._is_tainted(args[0]):
            return function(*args, **kwargs)
        before = None
        if op.written or op.chooses:
            before = self.look_before(op, place, args, kwargs)
        result = function(*args, **kwargs)
        if op.is_notable:
            self._record_notable(op, place, args, kwargs, result, before)
        else:
            self.record(op, place, args, kwargs, result, before)
        return result

    def _is_tainted(self, item: Any) -> bool:
        return find_storage(item) in self.looker.tainted

    def _see_choice(self, op: Op, place: Place, scores: Any) -> None:
        """It comes first, as `multinomial` fails on a NaN."""
        self._choices = []
        with self.team.lock:
            for tensor, view in list_tensors(scores):
                sight = self.looker.recall(tensor, view)
                # A mask leaves infinities, and a device's flags are not known yet.
                if sight is not CLEAN and sight.flags != HAS_INFINITY:
                    found = self._make_exit(ExitKind.CHOICE, place, tensor, view, sight)
                    found.is_unused = op.gives_values
                    self.log.add_exit(found)
                    self._choices.append(found)

    def _await_use(self, results: Tensors) -> None:
        choices, self._choices = self._choices, []
        for tensor, view in results:
            if view[4] is int64:
                self.log.unused_choices.put(view[0], tensor, choices)

    def see_index_read(self, tensor: Tensor) -> None:
        with self.team.lock:
            self.log.use_indices(view[0] for _, view in list_tensors(tensor))

    def _run_view(
        self, op: Op, function: Any, args: Any, kwargs: Any, caller: FrameType | None
    ) -> Any:
        """Most ops are views, and one of finite memory adds nothing to blame."""
        # In forward, autograd's node for it needs a place.
        place = self.begin_op(caller) if is_grad_enabled() else None
        result = function(*args, **kwargs)
        if place:
            self.places.note_result(result, place)
        if op.is_always_view and not self.looker.tainted:
            return result
        storage = find_storage(result)
        is_alias = storage is not None and storage == find_storage(args[0])
        if not is_alias or storage in self.looker.tainted:
            self.record(op, place or self.begin_op(caller), args, kwargs, result, None)
        return result

    def _skim(
        self, op: Op, function: Any, args: Any, kwargs: Any, caller: FrameType | None
    ) -> Any:
        """Logs nothing until the first op whose results are not finite."""
        result = function(*args, **kwargs)
        if op.kind is Kind.VIEWS or op.name in ops.READS_NUMBER:
            return result
        if op.kind is Kind.COMPUTES and not op.is_for_each and op.written in ((), (0,)):
            written = args[0] if op.written else result
        else:
            written = [result, *(_get_argument(x, args, kwargs) for x in op.written)]
        if not sights.is_finite(written):
            self.is_skimming = False
            operands = _list_operands(args, kwargs)
            before = {view: CLEAN for _, view in operands}
            for _, view in operands:
                self.log.entries.append(Arrival(view[0], "a value of the optimizer"))
            record = self._record_notable if op.is_notable else self.record
            record(op, self.begin_op(caller), args, kwargs, result, before)
        return result

    def _record_notable(
        self, op: Op, place: Place, args: Any, kwargs: Any, result: Any, before: Any
    ) -> None:
        if op.is_for_each:
            for own_args, own_kwargs, own_result in _split(args, kwargs, result):
                self.record(op, place, own_args, own_kwargs, own_result, before)
            return
        if op.name == ops.TAKES_DATA:
            self._note_arrival(result)
        event = self.record(op, place, args, kwargs, result, before)
        if op.name in ops.READS_NUMBER and self.choose_detail:
            self.see_number_read(args[0])
        if op.name in ops.COPIES:
            with self.team.lock:
                self._note_download(event, args, result)
        elif op.name == ops.UPDATES_SCALE:
            self.on_scale(args[0])
        elif op.name in ops.READS_NUMBER and (flags := sights.to_flags(result)):
            with self.team.lock:
                for tensor, view in list_tensors(args[0]):
                    self.log.add_exit(
                        self._make_exit(
                            ExitKind.HOST, place, tensor, view, Sight(flags)
                        )
                    )
            self.on_host_read()

    def _note_arrival(self, result: Tensor) -> None:
        with self.team.lock:
            for _, view in list_tensors(result):
                self.looker.clean.discard(view)
                self.looker.note_write(view)
                self.log.entries.append(Arrival(view[0], "data from Python"))

    def _note_download(self, event: Event, args: Any, result: Tensor) -> None:
        """With `non_blocking`, the host's memory does not hold the result yet."""
        source = args[1] if event.op.written else args[0]
        if not (result.is_cpu and isinstance(source, Tensor)) or source.is_cpu:
            return
        for (tensor, view), own in zip(
            list_tensors(source), event.results, strict=False
        ):
            sight = self.looker.look(tensor, view, Detail.FLAGS)
            event.result_sights, event.operand_sights = [sight], {view: sight}
            self.looker.taint(result, own)

    def look_before(
        self, op: Op, place: Place, args: Any, kwargs: Any
    ) -> Before | None:
        """Looks at what the op reads and then overwrites, or chooses by."""
        if op.chooses:
            self._see_choice(op, place, args)
        before = {}
        with self.team.lock:
            choose = self.choose_detail
            dumps = choose and choose(op, place) is Detail.COPY
            for slot in op.written:
                if slot in op.unread:
                    continue
                for tensor, view in list_tensors(_get_argument(slot, args, kwargs)):
                    before[view] = (
                        self.looker.look(tensor, view, Detail.COPY)
                        if dumps
                        else self.looker.recall(tensor, view)
                    )
        return before

    def before_statement(
        self, traces: Any, op: Op, place: Place, operands: Any, pre: Any, post: Any
    ) -> Any:
        """Takes the place of `look_before` in a Thunder trace, with its two probes."""
        if op.chooses:
            self._see_choice(op, place, operands)
        if op.kind is not Kind.COMPUTES:
            return None
        # It works in place, on any of them.
        with self.team.lock:
            return {x[1]: self.looker.recall(*x) for x in list_tensors(operands)}

    def record(
        self, op: Op, place: Place, args: Any, kwargs: Any, result: Any, before: Any
    ) -> Event:
        self.places.note_result(result, place)
        with self.team.lock:
            return self._record(op, place, args, kwargs, result, before)

    def _record(
        self, op: Op, place: Place, args: Any, kwargs: Any, result: Any, before: Any
    ) -> Event:
        shown = list(map(show, args))
        named = {k: show(x) for k, x in kwargs.items()} if kwargs else kwargs
        results = list_tensors(result)
        for slot in op.written:
            written = _get_argument(slot, args, kwargs)
            if written is not result:
                known = {view for _, view in results}
                results += [x for x in list_tensors(written) if x[1] not in known]
        event = Event(op, place, self.step, shown, named, [x[1] for x in results])
        self.log.entries.append(event)

        looker = self.looker
        detail = self.choose_detail(op, place) if self.choose_detail else Detail.FLAGS
        if op.kind is Kind.VIEWS and _are_aliases(event):
            # A diff has to see a wrong transpose, which no statistic shows.
            if detail is Detail.COPY:
                operands = _list_operands(args, kwargs)
                self._look_closely(event, operands, results, {}, detail)
            return event
        if self.log.unused_choices and not (
            place.is_backward and ops.spreads_gradient(op)
        ):
            self.log.use_indices(view[0] for view in event.list_operands())
        if op.gives_values:
            self._await_use(results)
        if looker.remembers_any():
            for _, view in results:
                looker.note_write(view)
        if op.kind is Kind.ALLOCATES or op.kind is Kind.RECEIVES:
            self._record_unwritten(event, _list_operands(args, kwargs), results, before)
            return event

        is_ordinary = True
        for tensor, view in results:
            if view[4] not in FLOATS:
                continue
            if tensor.is_cpu and sights.HOST_DEVICES and not scan(tensor, view):
                looker.clean.add(view)
            else:
                is_ordinary = False
        if detail or not is_ordinary:
            operands = _list_operands(args, kwargs)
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
        self,
        event: Event,
        operands: Tensors,
        results: Tensors,
        before: Before,
        detail: Detail,
    ) -> None:
        looker = self.looker
        if not (event.op.written or detail) and _are_aliases(event):
            event.op = replace(event.op, kind=Kind.VIEWS)
            return
        if event.op.written:
            self.log.parameters += [x for x, _ in results if type(x) is Parameter]
        if event.op.is_loss:
            self.log.losses.update(view[0] for view in event.results)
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
            is_new |= detail is Detail.COPY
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

    def _make_exit(
        self, kind: ExitKind, place: Place, tensor: Tensor, view: View, sight: Sight
    ) -> Exit:
        if view[0] in self.log.losses and kind in (ExitKind.HOST, ExitKind.RESULT):
            kind = ExitKind.LOSS
        # It may be a part of a tensor with the NaNs of several ops.
        if sight.flags & HAS_NAN and tensor.device.type in sights.HOST_DEVICES:
            sight = self.looker.look(tensor, view, Detail.EVIDENCE)
        return Exit(kind, place, self.step, view, sight)

    def add_exit(
        self, kind: ExitKind, place: Place, item: Any, owner: Any = None
    ) -> list[Exit]:
        """Looks at the tensors in `item`. `owner` is a parameter."""
        added = []
        with self.team.lock:
            for tensor, view in list_tensors(item):
                # NumPy or a raw kernel may have written these since an op last did.
                if kind in (ExitKind.HOST, ExitKind.RESULT, ExitKind.LOSS):
                    self.looker.forget_flags(view)
                    self.log.use_indices([view[0]])
                sight = self.looker.recall(tensor, view)
                if sight is not CLEAN:
                    added.append(self._make_exit(kind, place, tensor, view, sight))
                    added[-1].owner = next((x[1][0] for x in list_tensors(owner)), None)
                    self.log.add_exit(added[-1])
        return added


def _list_operands(args: Any, kwargs: dict[str, Any]) -> list[tuple[Tensor, View]]:
    return list_tensors([args, list(kwargs.values())])


def _are_aliases(event: Event) -> bool:
    results, args = event.results, event.args
    if (
        len(results) == 1
        and args
        and type(args[0]) is tuple
        and results[0][0] == args[0][0]
    ):
        return True
    storages = {view[0] for _, x in event.list_arguments() for view in list_views(x)}
    return all(view[0] in storages for view in results)
