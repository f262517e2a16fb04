"""Where a tensor is: on the host, or on the device."""

from collections.abc import Iterable
from dataclasses import dataclass

#: What is computed from more inputs than this is no longer one of them.
_MAX_ROOTS = 4


@dataclass(eq=False)
class Root:
    """A tensor from before the run, which counts as moved to the device."""

    is_input: bool = False
    #: The run has shown that it was on the host.
    was_uploaded: bool = False


@dataclass(eq=False)
class Side:
    owner: "Sides"
    #: The device that the program has put the tensor on.
    index: int | None = None
    is_pinned: bool = False
    #: It is on the device only as tensors from before the run are taken to be.
    is_assumed: bool = False
    #: Those tensors, while they are few.
    roots: frozenset[Root] = frozenset()

    @property
    def is_on_device(self) -> bool:
        """An assumed side may still change, so a recording asks when it prints."""
        if not self.is_assumed:
            return self.index is not None
        if self.owner.has_accelerator:
            return False
        return not self.roots or any(
            not root.was_uploaded
            and (root.is_input or not self.owner.model.was_uploaded)
            for root in self.roots
        )


class Sides:
    """The sides of one recording. Equal ones are one object."""

    def __init__(self) -> None:
        self.host = Side(self)
        self.pinned = Side(self, is_pinned=True)
        #: The host, for memory that C++ has allocated and nothing has filled yet.
        self.blank = Side(self)
        self.moved = Side(self, is_assumed=True)
        #: The run uses a real one, so nothing has to be assumed.
        self.has_accelerator = False
        #: All parameters share it. A run that uploads them uploads all that it needs.
        self.model = Root()
        self._devices: dict[int, Side] = {}
        self._assumed: dict[frozenset[Root], Side] = {}

    def get_device(self, index: int) -> Side:
        return self._devices.setdefault(index, Side(self, index))

    def assume(self, roots: frozenset[Root]) -> Side:
        return self._assumed.setdefault(roots, Side(self, is_assumed=True, roots=roots))

    def join(self, sides: Iterable[Side]) -> Side:
        """Returns the side of what is computed from tensors on `sides`."""
        assumed = []
        for side in sides:
            if side.index is not None:
                return side
            if side.is_assumed:
                assumed.append(side)
        if not assumed:
            return self.host
        if not all(side.roots for side in assumed):
            return self.moved
        roots = frozenset(root for side in assumed for root in side.roots)
        if len(roots) > (1 if self.model in roots else _MAX_ROOTS):
            return self.moved
        return self.assume(roots)

    def note_upload(self, side: Side) -> None:
        for root in side.roots:
            root.was_uploaded = True
