"""Looks at tensors, and never makes the host wait for a device to do it.

One in the host's memory is scanned at once. For one on a device, a kernel is
queued, and `read` fetches what all of those found.
"""

import enum
import functools
import math
from collections import defaultdict
from typing import Any

import torch
from torch.multiprocessing.reductions import StorageWeakRef

from .. import _run
from .._run import HAS_INFINITY, HAS_NAN, SeenValue, Summary
from .tensors import FLOATS, PLAIN, TYPE_NAMES, View, get_view, has_memory, list_tensors

#: What a step may keep of values with NaNs, for blame by element.
_EVIDENCE_BYTES = 256 << 20

#: From this many elements on, a scan is worth sharing among threads.
_SHARED_SCAN = 1 << 17
_SUMMABLE = torch.float32, torch.float64, torch.bfloat16

_ELEMENT_TYPES = {x: _run.get_element_type(TYPE_NAMES[x].encode()) for x in FLOATS}

#: The devices whose memory the host can read without waiting.
HOST_DEVICES = frozenset({"cpu"})


class Detail(enum.IntEnum):
    FLAGS = 0
    SUMMARY = 1
    #: A copy, if there is room.
    EVIDENCE = 2
    COPY = 3


class Sight:
    """What a tensor held. `flags` has `HAS_NAN` and `HAS_INFINITY`."""

    __slots__ = "copy", "flags", "summary"

    def __init__(self, flags: int = 0) -> None:
        self.flags = flags
        self.summary: Summary | None = None
        self.copy: torch.Tensor | None = None

    def describe(self, view: View) -> SeenValue:
        if self.copy is not None:
            return describe_elements(self.copy)
        summary = self.summary or _run.ROUGH[self.flags]
        return _run.describe_value(TYPE_NAMES[view[4]], view[2], summary)


CLEAN = Sight()


def describe_elements(tensor: torch.Tensor) -> SeenValue:
    strides = [stride * tensor.element_size() for stride in tensor.stride()]
    name = TYPE_NAMES[tensor.dtype]
    return _run.describe_value(name, tensor.shape, None, tensor.data_ptr(), strides)


@functools.lru_cache(maxsize=4096)
def _count_if_dense(shape: tuple[int, ...], strides: tuple[int, ...]) -> int | None:
    """Returns the number of elements, if they lie side by side in any order."""
    count = 1
    for stride, size in sorted(zip(strides, shape, strict=True)):
        if size > 1 and stride != count:
            return None
        count *= size
    return count


def scan(tensor: torch.Tensor, view: View) -> int:
    """Returns the flags of floats in the host's memory."""
    _, address, shape, strides, dtype = view
    count = _count_if_dense(shape, strides)
    if not address:
        return 0  # It is empty, or stands for zeros.
    if count is not None and count >= _SHARED_SCAN and dtype in _SUMMABLE:
        # PyTorch's threads have just written it. A finite sum has only finite terms.
        total = torch.sum(tensor)
        if not _run.find_specials(_ELEMENT_TYPES[dtype], total.data_ptr(), 1):
            return 0
    if count is not None:
        return _run.find_specials(_ELEMENT_TYPES[dtype], address, count)  # type: ignore[no-any-return]
    return max(int(_run.find_specials_in(describe_elements(tensor))), 0)


def is_finite(item: Any) -> bool:
    """Returns true if the host can see at once that all tensors in `item` are."""
    if type(item) in PLAIN and item.is_cpu and HOST_DEVICES:  # The usual case, quickly.
        element_type = _ELEMENT_TYPES.get(item.dtype)
        is_dense = item.layout is torch.strided and item.is_contiguous()
        if element_type and is_dense and (count := item.numel()) < _SHARED_SCAN:
            return not _run.find_specials(element_type, item.data_ptr(), count)
    return all(
        view[4] not in FLOATS
        or tensor.device.type in HOST_DEVICES
        and not scan(tensor, view)
        for tensor, view in list_tensors(item)
    )


def _queue_summary(tensor: torch.Tensor) -> torch.Tensor:
    wide = torch.float32 if tensor.is_mps else torch.float64
    numbers = (tensor.abs() if tensor.is_complex() else tensor).to(wide).flatten()
    is_nan, is_infinite = numbers.isnan(), numbers.isinf()
    is_number = ~(is_nan | is_infinite)
    count = is_number.sum().clamp(min=1)
    finite = torch.where(is_number, numbers, 0)
    # Scaling keeps the sums from overflowing.
    scale = finite.abs().amax().clamp(min=torch.finfo(wide).tiny)
    mean = (finite / scale).sum() / count
    variance = torch.where(is_number, finite / scale - mean, 0).square().sum() / count
    fields = (
        *(mask.sum() for mask in (is_nan, is_infinite, numbers == 0)),
        *(mask.to(torch.uint8).argmax() for mask in (is_nan, is_infinite)),
        torch.where(is_number, numbers, math.inf).amin(),
        torch.where(is_number, numbers, -math.inf).amax(),
        mean * scale,
        variance.sqrt() * scale,
    )
    return torch.stack([field.to(wide) for field in fields])


def _queue_bounds(
    tensor: torch.Tensor, view: View
) -> tuple[torch.Tensor, torch.Tensor]:
    """Unlike a sum, they cannot overflow, or turn two infinities into a NaN."""
    if count := _count_if_dense(view[2], view[3]):
        tensor = tensor.as_strided((count,), (1,))
    if tensor.is_complex():
        tensor = torch.view_as_real(tensor.resolve_conj())
    elif tensor.element_size() == 1:
        tensor = tensor.to(torch.bfloat16)
    # `aminmax` would copy any other.
    if tensor.is_contiguous():
        return tuple(torch.aminmax(tensor))
    return tensor.amin(), tensor.amax()


def _is_capturing() -> bool:
    """The ops of a CUDA graph do not run while it is captured."""
    return bool(
        torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing()
    )


def to_flags(number: float | complex) -> int:
    if number != number:
        return HAS_NAN
    return HAS_INFINITY if abs(number) == math.inf else 0


class Looker:
    """It serves one stretch of a run, after which `forget` starts the next."""

    def __init__(self) -> None:
        #: The storages that an op has put a NaN or an infinity in, or may have.
        #: The weak reference keeps another storage from getting the same id.
        self.tainted: dict[Any, StorageWeakRef] = {}
        #: The host's tensors that had neither when they were last written.
        self.clean: set[View] = set()
        self._sights: dict[Any, dict[Any, Sight]] = {}
        self._copies: dict[Any, torch.UntypedStorage] = {}
        self._evidence_bytes = 0
        self._bounds: defaultdict[Any, list[Any]] = defaultdict(list)
        self._tables: defaultdict[Any, list[Any]] = defaultdict(list)
        self._copied: list[Sight] = []
        self._streams: set[torch.Stream] = set()
        self.has_met_capture = False

    def forget(self) -> None:
        self.clean.clear()
        self._sights.clear()
        self._copies.clear()
        self._evidence_bytes = 0

    def note_write(self, view: View) -> None:
        self._sights.pop(view[0], None)
        self._copies.pop(view[0], None)

    def forget_flags(self, view: View) -> None:
        self.clean.discard(view)
        self._sights.pop(view[0], None)

    def remembers_any(self) -> bool:
        return bool(self._sights or self._copies)

    def taint(self, tensor: torch.Tensor, view: View) -> None:
        if view[0] not in self.tainted:
            self.tainted[view[0]] = StorageWeakRef(tensor.untyped_storage())

    def recall(self, tensor: torch.Tensor, view: View) -> Sight:
        """Returns the flags, and looks only if no op has shown them."""
        if view in self.clean and view[0] not in self.tainted:
            return CLEAN
        return self.look(tensor, view, Detail.FLAGS)

    def look(self, tensor: torch.Tensor, view: View, detail: Detail) -> Sight:
        is_known = tensor.dtype in (TYPE_NAMES if detail else FLOATS)
        if not is_known or not has_memory(tensor):
            return CLEAN
        if tensor.device.type not in HOST_DEVICES:
            return self._look_on_device(tensor.detach(), view, detail)
        if detail and (tensor.is_conj() or tensor.is_neg()):
            return self._look_on_host(tensor.resolve_conj().resolve_neg(), None, detail)
        return self._look_on_host(tensor, view, detail)

    def _look_on_host(
        self, tensor: torch.Tensor, view: View | None, detail: Detail
    ) -> Sight:
        flags = scan(tensor, view or get_view(tensor)) if tensor.dtype in FLOATS else 0
        if not (flags or detail):
            return CLEAN
        sight = Sight(flags)
        has_room = self._evidence_bytes < _EVIDENCE_BYTES
        if detail is Detail.COPY or detail is Detail.EVIDENCE and has_room:
            sight.copy = self._copy(tensor, view)
        elif detail is Detail.SUMMARY or detail and flags:
            sight.summary = Summary()
            _run.summarize(describe_elements(tensor), sight.summary)
        return sight

    def _copy(self, tensor: torch.Tensor, view: View | None) -> torch.Tensor:
        """Views share one copy of their storage, so that blame can follow them."""
        storage = tensor.untyped_storage()
        is_known = view is not None and view[0] in self._copies
        if view is None or not is_known and storage.nbytes() > 4 * tensor.nbytes:
            self._evidence_bytes += tensor.nbytes
            return tensor.detach().clone()
        if not is_known:
            self._evidence_bytes += storage.nbytes()
            self._copies[view[0]] = storage.clone()
        return torch.empty(0, dtype=tensor.dtype, device="cpu").set_(
            self._copies[view[0]], tensor.storage_offset(), view[2], view[3]
        )

    def _look_on_device(
        self, tensor: torch.Tensor, view: View, detail: Detail
    ) -> Sight:
        if _is_capturing():
            self.has_met_capture = True
            return CLEAN
        self._note_stream(tensor.device)
        if detail in (Detail.SUMMARY, Detail.COPY):
            sight = Sight()
            self.queue_table(_queue_summary(tensor), functools.partial(_fill, sight))
            if detail is Detail.COPY:
                sight.copy = tensor.clone()
                self._copied.append(sight)
            return sight
        # Reshaping and transposing change no flag.
        key = view[1], view[4], _count_if_dense(view[2], view[3]) or view[2:4]
        known = self._sights.setdefault(view[0], {})
        if key not in known:
            known[key] = Sight()
            bounds = _queue_bounds(tensor, view)
            self._bounds[tensor.device, bounds[0].dtype].append((known[key], bounds))
        return known[key]

    def queue_table(self, numbers: torch.Tensor, take: Any) -> None:
        """`read` calls `take` with the numbers, which lie on a device."""
        self._note_stream(numbers.device)
        self._tables[numbers.device].append((numbers, take))

    def _note_stream(self, device: torch.device) -> None:
        if device.type != "cpu":
            self._streams.add(torch.accelerator.current_stream(device))

    def has_queue(self) -> bool:
        return bool(self._bounds or self._tables)

    def read(self) -> None:
        """Waits once for each device, and completes the sights of its tensors."""
        if _is_capturing():
            return
        while self._streams:
            stream = self._streams.pop()
            torch.accelerator.current_stream(stream.device).wait_stream(stream)
        for queued in self._bounds.values():
            bounds = torch.stack([bound for _, pair in queued for bound in pair])
            flags = bounds.isnan() * HAS_NAN + bounds.isinf() * HAS_INFINITY
            sights = [sight for sight, _ in queued]
            self.queue_table(flags, functools.partial(_set_flags, sights))
        for device, queued in self._tables.items():
            wide = torch.float32 if device.type == "mps" else torch.float64
            numbers = torch.cat([table.to(wide) for table, _ in queued]).tolist()
            start = 0
            for table, take in queued:
                take(numbers[start : start + len(table)])
                start += len(table)
        for sight in self._copied:
            assert sight.copy is not None
            sight.copy = sight.copy.cpu()
        self._bounds.clear()
        self._tables.clear()
        self._copied.clear()


def _set_flags(sights: list[Sight], flags: list[float]) -> None:
    for index, sight in enumerate(sights):
        sight.flags = int(flags[2 * index]) | int(flags[2 * index + 1])


def _fill(sight: Sight, numbers: list[float]) -> None:
    sight.summary = summary = Summary(*map(int, numbers[:5]), *numbers[5:])
    sight.flags = (summary.nans > 0) * HAS_NAN | (summary.infinities > 0) * HAS_INFINITY
