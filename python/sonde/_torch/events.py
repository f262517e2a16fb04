"""The log of a step."""

import enum
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from .choices import UnusedChoices
from .ops import Op, Slot
from .places import Place
from .sights import Sight
from .tensors import View


class Excuse(enum.Enum):
    """Why the NaNs of a value are no finding."""

    #: They are of a backward pass that a `GradScaler` checks.
    SCALED = enum.auto()
    #: They were in the memory before, and have only been moved since.
    UNREAD = enum.auto()


@dataclass(slots=True, eq=False)
class Event:
    """One op that ran. Each tensor among its arguments has become a view."""

    op: Op
    place: Place
    step: int
    args: list[Any]
    kwargs: dict[str, Any]
    results: list[View]
    #: These two are None if no result holds a NaN or an infinity, and none was
    #: measured.
    result_sights: list[Sight] | None = None
    operand_sights: dict[View, Sight] | None = None
    is_measured: bool = False
    excuse: Excuse | None = None
    #: Whether it is a view in a compiled graph, which has no memory to share.
    is_derived: bool = False

    def get_flags(self) -> int:
        flags = 0
        for sight in self.result_sights or ():
            flags |= sight.flags
        return flags

    def list_arguments(self) -> Iterator[tuple[Slot, Any]]:
        yield from enumerate(self.args)
        yield from self.kwargs.items()

    def list_operands(self) -> Iterator[View]:
        """Yields the tensors whose elements it may read."""
        for slot, argument in self.list_arguments():
            if slot not in self.op.unread:
                yield from list_views(argument)


def list_views(argument: Any) -> Iterator[View]:
    if type(argument) is tuple:
        yield argument
    elif type(argument) is list:
        for item in argument:
            yield from list_views(item)


class ExitKind(enum.Enum):
    """Each value says what was reached, given the name of a parameter."""

    LOSS = "the loss"
    GRADIENT = "the gradient of {}"
    PARAMETER = "{}"
    STATE = "the optimizer's state for {}"
    HOST = "the host"
    RESULT = "the result"
    CHOICE = "the choice of an index"


@dataclass(slots=True, eq=False)
class Exit:
    """A value that may not hold a NaN."""

    kind: ExitKind
    place: Place
    step: int
    view: View
    sight: Sight
    #: The storage of the parameter that it belongs to.
    owner: Any = None
    #: Whether it is a loss that a `GradScaler` has multiplied.
    is_scaled: bool = False
    #: Whether it is a choice of indices that nothing has read yet.
    is_unused: bool = False


@dataclass(slots=True, eq=False)
class Arrival:
    """A storage that got its content from outside PyTorch."""

    storage: Any
    name: str


@dataclass(slots=True, eq=False)
class Log:
    #: Events, exits and arrivals, and what can `expand` into events.
    entries: list[Any] = field(default_factory=list)
    exits: list[Exit] = field(default_factory=list)
    #: The storages that PyTorch's loss functions have given.
    losses: set[Any] = field(default_factory=set)
    #: Those that an op may have spoilt. Their model may be gone before it is judged.
    parameters: list[Any] = field(default_factory=list)
    #: Those of the entries whose results were looked at closely.
    notable: list[Any] = field(default_factory=list)
    #: Those of the entries that may `expand` into exits too.
    choosing_graphs: list[Any] = field(default_factory=list)
    unused_choices: UnusedChoices = field(default_factory=UnusedChoices)

    def add_exit(self, found: Exit) -> None:
        self.entries.append(found)
        if not found.is_unused:
            self.exits.append(found)

    def use_indices(self, storages: Iterable[Any]) -> None:
        for choice in self.unused_choices.take(storages):
            choice.is_unused = False
            self.exits.append(choice)

    def list_exits(self) -> list[Exit]:
        return [*self.exits, *(x for y in self.choosing_graphs for x in y.list_exits())]

    def restart(self, carried: list[Event]) -> None:
        self.entries = [*carried, *self.unused_choices.list_exits()]
        self.notable = list(carried)
        self.exits, self.losses, self.parameters = [], set(), []
        self.choosing_graphs = []

    def expand(self) -> list[Any]:
        return [
            part
            for entry in self.entries
            for part in (entry.expand() if hasattr(entry, "expand") else [entry])
        ]
