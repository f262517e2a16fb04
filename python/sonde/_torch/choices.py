"""Indices that a NaN may have picked. They are a finding once the program uses them.

Until then it may want only the values: `nanquantile` sorts its NaNs to the end.
"""

import gc
import sys
import traceback
import weakref
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import torch
from torch.multiprocessing.reductions import StorageWeakRef

from .tensors import revive

if TYPE_CHECKING:
    from .events import Exit


def _list_variables() -> set[int]:
    """Returns the ids of what running functions hold, which `gc` does not know."""
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe(1)))
    return {id(item) for frame in frames for item in frame.f_locals.values()}


class _Indices:
    def __init__(self, tensor: torch.Tensor, exits: list["Exit"]) -> None:
        self.exits = exits
        self._storage = StorageWeakRef(tensor.untyped_storage())
        self._tensor = weakref.ref(tensor)
        self._num_views = self._count_views()

    def _count_views(self) -> int:
        return int(torch._C._storage_Use_Count(self._storage.cdata))

    def is_suspect(self) -> bool:
        return not self._storage.expired() and any(x.sight.flags for x in self.exits)

    def is_kept(self) -> bool:
        """Whether the program holds them, and not only autograd."""
        variables = _list_variables()
        tensor = self._tensor()
        if tensor is None or self._count_views() > self._num_views:
            return True
        revive([tensor])
        return id(tensor) in variables or bool(gc.get_referrers(tensor))


class UnusedChoices(dict[Any, _Indices]):
    """They are filed by the storage of the indices."""

    def put(self, storage: Any, indices: torch.Tensor, exits: list["Exit"]) -> None:
        self.pop(storage, None)
        if exits:
            self[storage] = _Indices(indices, exits)

    def take(self, storages: Iterable[Any]) -> list["Exit"]:
        return [x for key in storages if key in self for x in self.pop(key).exits]

    def drop_harmless(self) -> None:
        """The flags of a device have to be read first."""
        self.take([key for key, x in self.items() if not x.is_suspect()])

    def list_exits(self) -> list["Exit"]:
        return [found for indices in self.values() for found in indices.exits]

    def list_kept(self) -> list[Any]:
        return [key for key, x in self.items() if x.is_suspect() and x.is_kept()]
