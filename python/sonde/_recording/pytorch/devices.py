"""What a device means to the program, and which one PyTorch is really given.

`x.to(y.device)` and `x.to("cpu")` may get equal arguments, so the first is known by
the identity of its object.
"""

import ast
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any, NamedTuple

import torch

from ..sides import Side, Sides
from ..stacks import Place

_CPU, _META = torch.device("cpu"), torch.device("meta")
_TORCH = os.path.dirname(torch.__file__) + os.sep
# The simulation replaces it.
has_cuda = torch.cuda.is_available


class _Selected(threading.local):
    index = 0
    is_hidden = False
    #: What a CPU device means that has come through C++, and so is not known.
    unknown_cpu: Side | None = None


#: The simulated device that `"cuda"` means on this thread.
selected = _Selected()


@contextmanager
def hidden_gpu() -> Iterator[None]:
    """Tensors say that they are on the CPU, to code that hands a device to C++."""
    was_hidden, selected.is_hidden = selected.is_hidden, True
    try:
        yield
    finally:
        selected.is_hidden = was_hidden


class Destination(NamedTuple):
    side: Side
    #: The device that PyTorch gets.
    real: Any
    #: The program has asked for a GPU by name, and not for that of a tensor.
    is_upload: bool = False


def _spells_cpu(node: ast.AST) -> bool:
    match node:
        case ast.Attribute(ast.Name("torch"), name) if name.endswith("Tensor"):
            return True
        case ast.Constant(str(text)):
            return bool(re.fullmatch(r"cpu(:.*)?|torch\.\w*Tensor", text))
        case ast.Call(ast.Attribute(_, "device") | ast.Name("device"), [first, *_]):
            return _spells_cpu(first)
    return False


def _names_cpu(place: Place) -> bool:
    nodes = place.find_nodes()
    if not nodes:
        return "cpu" in place.code.co_consts
    call = next((node for node in nodes if isinstance(node, ast.Call)), None)
    if call is None:
        return False
    named = [word.value for word in call.keywords if word.arg == "device"]
    return any(map(_spells_cpu, named or call.args[:2]))


class Devices:
    def __init__(self, sides: Sides, is_script: bool) -> None:
        self.simulates = not has_cuda()
        #: The run has put a tensor on a GPU, so that `cpu` is the host.
        self.uses_gpu = is_script
        #: Tensors from before the run say that they are on a GPU too.
        self._believes = False
        self._sides = sides
        self._answers: dict[tuple[Side, str, str], torch.device] = {}
        self._meanings: dict[int, Destination] = {}
        self._spellings: dict[int, bool] = {}

    def note_question(self, caller: FrameType) -> None:
        """Notes that the program, and not PyTorch, asks if a tensor is on a GPU."""
        is_torch = caller.f_code.co_filename.startswith(_TORCH)
        self._believes |= not (is_torch or selected.is_hidden)

    def is_cuda(self, side: Side) -> bool:
        is_told = (self.uses_gpu or self._believes) and not selected.is_hidden
        return self.simulates and is_told and side.is_on_device

    def is_pinned(self, tensor: torch.Tensor, side: Side) -> bool:
        return side.is_pinned if self.simulates else bool(tensor.is_pinned())

    def _make(self, side: Side, shown: str, real: torch.device) -> torch.device:
        key = side, shown, str(real)
        if key not in self._answers:
            with torch._C.DisableTorchFunction():
                device = self._answers[key] = torch.device(shown)
            self._meanings[id(device)] = Destination(side, real)
        return self._answers[key]

    def answer(self, side: Side, real: torch.device) -> torch.device:
        """Returns the device of a tensor on `side`, as the program is to see it."""
        is_simulated = real.type == "cpu" and self.is_cuda(side)
        shown = f"cuda:{side.index or 0}" if is_simulated else str(real)
        if side.index is None:
            side = self._sides.moved if side.is_on_device else self._sides.host
        return self._make(side, shown, real)

    def answer_cpu(self, side: Side) -> torch.device:
        """Returns a CPU device that means `side`, wherever it is used."""
        return self._make(side, "cpu", _CPU)

    def is_known(self, device: object) -> bool:
        return id(device) in self._meanings

    def resolve(self, device: Any, place: Place | None) -> Destination:
        """`place` is the call that names the device."""
        if known := self._meanings.get(id(device)):
            return known
        if isinstance(device, int) and self.simulates:
            device = f"cuda:{device}"
        device = torch.device(device)
        if device.type == "meta":
            return Destination(self._sides.get_device(0), _META)
        if device.type != "cpu":
            self.uses_gpu = True
            index = selected.index if device.index is None else device.index
            real = _CPU if self.simulates and device.type == "cuda" else device
            return Destination(self._sides.get_device(index), real, is_upload=True)
        meaning = selected.unknown_cpu
        if not (meaning or self.uses_gpu or self._sides.has_accelerator):
            # With no GPU in the run, a variable holds the model's device.
            meaning = self._sides.moved
        if meaning is None or place is None:
            return Destination(self._sides.host, device)
        if id(place) not in self._spellings:
            self._spellings[id(place)] = _names_cpu(place)
        is_host = self._spellings[id(place)]
        return Destination(self._sides.host if is_host else meaning, device)
