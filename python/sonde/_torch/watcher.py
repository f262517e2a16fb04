"""Cuts a run into stretches, and has those judged that have something to show."""

import gc
import threading
from typing import Any
from weakref import WeakValueDictionary

import torch

from .._judge import Judge
from .._run import HAS_INFINITY, HAS_NAN
from .._site import NanError
from .dataflow import Dataflow
from .events import Event, Exit, ExitKind
from .handover import hand_over
from .ops import Kind, Op
from .places import Place, clean_path
from .recorder import Recorder
from .sights import Detail
from .team import Team
from .tensors import find_storage, list_tensors, revive

#: At most this many ops are carried from one stretch into the next.
_MAX_CARRIED = 2000


def _is_finding(found: Exit, flags: int) -> bool:
    return bool(flags & HAS_NAN or flags and found.kind is ExitKind.LOSS)


class Watcher(Recorder):
    def __init__(self, judge: Judge, team: Team | None = None) -> None:
        super().__init__(team)
        self.judge = judge
        self.thread = threading.get_ident()
        #: What the user calls some storages, and what else may name some.
        self.names: dict[Any, str] = {}
        self.parameters: WeakValueDictionary[int, torch.Tensor] = WeakValueDictionary()
        self.optimizers: list[Any] = []
        #: That of the thread which has started the watch.
        self._first: Watcher = team.members[0] if team else self
        self._is_forked = False
        #: The discarded NaNs, and whether any infinity, that the run has listed.
        self._listed: set[tuple[str, Place]] = set()
        self._has_listed_infinity = False
        with self.team.lock:
            self.team.members += (self,)
            self.start_step()

    def leave_team(self) -> None:
        with self.team.lock:
            self.team.members = tuple(x for x in self.team.members if x is not self)

    def set_active(self, is_active: bool) -> None:
        with self.team.lock:
            self.team.is_active = is_active
            for member in self.team.members:
                member.start_step()

    def stop_in_child(self) -> None:
        """A `DataLoader`'s worker is forked with a copy of each watch."""
        self.team.lock = threading.RLock()
        self._is_forked = True
        self.set_active(False)

    def may_judge(self) -> bool:
        """A call's backward is watched after the call, and its threads are not."""
        return self.team.is_active or self._first is self and not self._is_forked

    def start_step(self) -> None:
        self.step = self.judge.step
        # A thread's op may end after the watch, whose run is gone by then.
        measures = self.judge.measures_step(self.step) and self.may_judge()
        self.choose_detail = self._choose_detail if measures else None
        self.logs_views = (
            self.judge.dumps_step(self.step) or not self.judge.has_seen_ops
        )
        self.is_on = measures or self.judge.looks_for_nan() and self.may_judge()

    def _choose_detail(self, op: Op, place: Place) -> Detail:
        if not self.judge.selects(op.name, place.module):
            return Detail.FLAGS
        return Detail.COPY if self.judge.store.run.can_dump() else Detail.SUMMARY

    def list_leaves(self) -> list[torch.Tensor]:
        return revive(self.parameters.values())

    def on_full_log(self) -> None:
        if not self.places.backward_calls:
            self.announce(self.judge_stretch())

    def on_gap(self, what: str) -> None:
        if self.judge.looks_for_nan():
            self.judge.note_gap(what)

    def see_kept_indices(self) -> None:
        """The program may use them after the watch."""
        with self.team.lock:
            if self.log.unused_choices:
                self.looker.read()
                self.log.use_indices(self.log.unused_choices.list_kept())

    def announce(self, error: NanError | None) -> None:
        if error:
            self.judge.announce(error)

    def name_storages(self) -> dict[Any, str]:
        names: dict[Any, str] = {}

        def add(tensor: Any, name: str) -> None:
            for _, view in list_tensors(tensor):
                names.setdefault(view[0], name)

        def get_name(parameter: Any) -> str:
            return next((names[x[1][0]] for x in list_tensors(parameter)), "")

        members = self.team.members
        for model in [x for member in members for x in member.places.models]:
            for name, tensor in (*model.named_parameters(), *model.named_buffers()):
                add(tensor, clean_path(name))
        names = self._first.names | names
        parameters = self.list_leaves()
        for optimizer in self.optimizers:
            parameters = [*list_parameters(optimizer), *parameters]
        for index, parameter in enumerate(parameters):
            add(parameter, f"parameter {index}")
            add(parameter.grad, f"{get_name(parameter)}.grad")
        for optimizer in self.optimizers:
            for parameter in list_parameters(optimizer):
                for key, state in optimizer.state.get(parameter, {}).items():
                    add(state, f"{key} of {get_name(parameter)}")
        return names

    def _find_news(self) -> set[tuple[str, Place]]:
        """Returns the ops with NaNs that no stored step has had."""
        events: list[Any] = []
        for entry in self.log.notable:
            if entry.get_flags() & HAS_NAN:
                events += entry.expand() if hasattr(entry, "expand") else [entry]
        events = [x for x in events if isinstance(x, Event)]
        found = {(x.op.name, x.place) for x in events if x.get_flags() & HAS_NAN}
        return found - self._first._listed

    def _see_any_parameter(self) -> None:
        """Code of the user's may write those of any model, such as an average."""
        tainted = {x for x, ref in self.looker.tainted.items() if not ref.expired()}
        for item in revive(list_instances(torch.nn.Parameter)) if tainted else ():
            if find_storage(item) in tainted:
                self.add_exit(ExitKind.PARAMETER, self.places.capture(), item, item)

    def is_suspect(self) -> bool:
        with self.team.lock:
            self.looker.read()
            return self.judge.looks_for_nan() and any(
                _is_finding(found, found.sight.flags) for found in self.log.list_exits()
            )

    def judge_stretch(self) -> NanError | None:
        """Empties the log, and returns the finding in it if it has one."""
        with self.team.lock:
            if not self.may_judge():
                return None
            try:
                return self._judge_log()
            except Exception:
                # The program may catch it, and go on.
                self.judge.gaps.add("a step in which the watch itself failed")
                raise
            finally:
                self._start_log()
                for member in self.team.members:
                    member.places.forget_models()
                    member.start_step()

    def _judge_log(self) -> NanError | None:
        judge, log = self.judge, self.log
        self.looker.read()
        if self.looker.has_met_capture:
            judge.note_gap("the ops of a CUDA graph")
        if not log.entries:
            return None
        is_first = not judge.has_seen_ops and judge.options.folder is not None
        judge.has_seen_ops = True
        judge.store.run.set_step(self._get_last_step())
        is_listing = "nan" in judge.options.probes and not judge.has_finding
        news = self._find_news() if is_listing else set()
        if news:
            self._see_any_parameter()
        may_have_finding = self.is_suspect()
        first = self._first
        has_infinity = is_listing and not first._has_listed_infinity
        has_infinity &= any(x.sight.flags & HAS_INFINITY for x in log.exits)
        is_measured = any(entry.is_measured for entry in log.notable)
        if not (may_have_finding or news or has_infinity or is_measured or is_first):
            return None

        names = self.name_storages()
        flow = Dataflow(log.expand(), names)
        if not judge.looks_for_nan():
            flow.exits.clear()
        is_suspect = any(_is_finding(x, sight.flags) for x, _, sight in flow.exits)
        has_infinity &= bool(flow.exits)
        is_whole = is_suspect or bool(news) or has_infinity or is_first and is_listing
        if not (is_whole or is_measured) or not flow.statements:
            return None
        first._listed |= news
        first._has_listed_infinity |= has_infinity

        def name_exit(found: Exit) -> str:
            name = names.get(found.owner)
            unnamed = "a parameter" if found.kind is ExitKind.PARAMETER else "an input"
            return str(found.kind.value.format(f"'{name}'" if name else unnamed))

        return hand_over(judge, flow, name_exit, is_suspect, is_whole)

    def _get_last_step(self) -> int:
        steps = (x.step for x in reversed(self.log.entries) if hasattr(x, "step"))
        return next(steps, self.step)

    def _start_log(self) -> None:
        """Carries over the ops behind the specials that live on, as in a buffer."""
        tainted = self.looker.tainted
        needed = {storage for storage, ref in tainted.items() if not ref.expired()}
        self.log.unused_choices.drop_harmless()
        needed |= {x.view[0] for x in self.log.unused_choices.list_exits()}
        has_specials = any(entry.get_flags() for entry in self.log.notable)
        carried = []
        if needed and has_specials:
            carried = self._find_makers(needed)
        kept = {view[0] for event in carried for view in event.results}
        self.looker.tainted = {x: tainted[x] for x in kept if x in tainted}
        self.looker.forget()
        self.log.restart(carried)
        self.names = {}

    def _find_makers(self, needed: set[Any]) -> list[Event]:
        entries = self.log.expand()
        # That settles which of them have an excuse.
        if any(isinstance(x, Event) and x.excuse for x in entries):
            Dataflow(entries, {})
        makers: list[Event] = []
        overwritten: set[Any] = set()
        for event in reversed(entries):
            if not isinstance(event, Event) or len(makers) == _MAX_CARRIED:
                continue
            written = [
                x for x in event.results if x[0] in needed and x not in overwritten
            ]
            if (
                not written
                or event.op.kind is Kind.VIEWS
                and not event.is_derived
                and not event.get_flags()
            ):
                continue
            overwritten.update(written)
            if not event.get_flags():
                continue
            event.is_measured = False
            makers.append(event)
            for view, sight in (event.operand_sights or {}).items():
                if sight.flags:
                    needed.add(view[0])
                    overwritten.discard(view)
        return makers[::-1]


def list_instances(base: type) -> list[Any]:
    """A list of all objects would hold tensors that other threads are freeing."""
    kinds = [base]
    for kind in kinds:
        kinds += kind.__subclasses__()
    return [x for x in gc.get_referrers(*kinds) if issubclass(type(x), base)]


def list_parameters(optimizer: Any) -> list[torch.Tensor]:
    return [x for group in optimizer.param_groups for x in group["params"]]
