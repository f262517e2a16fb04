"""Works out what a device means in a run that has only the CPU.

There `x.to(y.device)`, `x.to(device)` and `x.to("cpu")` get equal arguments.
The first is known by the identity of its object, and the last by its source.
"""

import ast
import re
from enum import Enum

import torch

from .stacks import Place
from .trace import Value

_HOST_NAME = re.compile(r"_?((cpu|host)(_?dev(ice)?|:\d+)?|dev(ice)?_(cpu|host))", re.I)


class Side(Enum):
    """Each value is how a trace spells such a device."""

    HOST = "cpu"
    DEVICE = "cuda"


#: A side, or wherever a value is.
Destination = Side | Value


def is_missing(device: object) -> bool:
    """Returns true for a GPU on a machine that has none."""
    is_gpu = isinstance(device, int) or str(device).startswith("cuda")
    return is_gpu and not torch.accelerator.is_available()


def _spells_host(node: ast.AST) -> bool:
    match node:
        case ast.Attribute(ast.Name("torch"), name) if name.endswith("Tensor"):
            return True
        case ast.Constant(str(name)) | ast.Name(name) | ast.Attribute(_, name):
            return bool(_HOST_NAME.fullmatch(name))
        case ast.Call(ast.Attribute(_, "device") | ast.Name("device"), [first, *_]):
            return _spells_host(first)
    return False


def _names_host(place: Place) -> bool:
    nodes = place.find_nodes()
    if not nodes:
        return "cpu" in place.code.co_consts
    call = next((node for node in nodes if isinstance(node, ast.Call)), None)
    if call is None:
        return False
    named = [word.value for word in call.keywords if word.arg == "device"]
    return any(map(_spells_host, named or call.args[:1]))


class Devices:
    def __init__(self) -> None:
        self._objects: dict[int, tuple[torch.device, Destination]] = {}
        self._spellings: dict[int, bool] = {}

    def remember(self, device: torch.device, destination: Destination) -> None:
        self._objects[id(device)] = device, destination

    def resolve(self, device: object, place: Place) -> Destination:
        """`place` is the call that names the device."""
        if known := self._objects.get(id(device)):
            return known[1]
        if not str(device).startswith("cpu"):
            return Side.DEVICE
        if id(place) not in self._spellings:
            self._spellings[id(place)] = _names_host(place)
        return Side.HOST if self._spellings[id(place)] else Side.DEVICE
