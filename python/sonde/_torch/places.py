"""Finds the user's line, the module and the phase of the op that is running."""

import enum
import itertools
import os
import re
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from threading import get_ident
from types import FrameType
from typing import Any, NamedTuple

import torch
from torch._C import _current_autograd_node, _current_graph_task_id
from torch.autograd import _get_sequence_nr

#: A file and a line.
Line = tuple[str, int]


class Place(NamedTuple):
    user: Line | None
    #: The innermost line of a library that the user's line calls.
    library: Line | None
    module: str | None
    is_backward: bool = False
    #: Whether the op is a `GradScaler`'s.
    is_scaling: bool = False


class Role(enum.Enum):
    USER = enum.auto()
    LIBRARY = enum.auto()
    #: PyTorch, Python and Sonde, whose lines tell the user nothing.
    FRAMEWORK = enum.auto()
    #: The rest are parts of the framework too.
    MODULE = enum.auto()
    ENGINE = enum.auto()
    SCALER = enum.auto()
    GRAPH = enum.auto()


_SPECIAL = {
    torch.nn.modules.module.__file__: Role.MODULE,
    torch.autograd.graph.__file__: Role.ENGINE,
    torch.amp.grad_scaler.__file__: Role.SCALER,
}
_OWN = os.path.dirname(os.path.dirname(__file__)) + os.sep
_FRAMEWORKS = (
    torch.__path__[0] + os.sep,
    _OWN,
    "<frozen ",
    "thunder.",
)
_OPTIMIZERS = torch.optim.__path__[0] + os.sep
_NOWHERE = Place(None, None, None)
_RUN_OF_BACKWARD = torch.autograd.graph._engine_run_backward.__code__
_RUN_OF_NODE = torch.fx.Interpreter.run_node.__code__
_CALL_OF_MODULE = torch.nn.Module._wrapped_call_impl.__code__
#: Autograd's nodes are forgotten in batches of this many.
_MAX_NODES = 20_000
_MARK = "sonde.place"


class _Roles(dict[str, Role]):
    def __missing__(self, file: str) -> Role:
        role = Role.USER
        if "site-packages" in file or "dist-packages" in file:
            is_thunder = f"-packages{os.sep}thunder{os.sep}" in file
            role = Role.FRAMEWORK if is_thunder else Role.LIBRARY
        elif file.startswith(sysconfig.get_path("stdlib") + os.sep):
            role = Role.FRAMEWORK
        if file.startswith(_FRAMEWORKS):
            role = _SPECIAL.get(file, Role.FRAMEWORK)
        if file.startswith("<eval_with_key>"):
            role = Role.GRAPH
        self[file] = role
        return role


ROLES = _Roles()


def choose_lines(lines: list[Line]) -> tuple[Line | None, Line | None]:
    """Returns the user's line and the library's, of a stack from the inside out."""
    library = None
    for line in lines:
        if ROLES[line[0]] is Role.USER:
            return line, library
        if ROLES[line[0]] is Role.LIBRARY:
            library = library or line
    return None, library


def clean_path(path: str) -> str:
    """`torch.compile` puts a level of its own around a module."""
    return ".".join(part for part in path.split(".") if part != "_orig_mod")


def is_optimizer(frame: FrameType | None) -> bool:
    """Returns true for the code of PyTorch's own optimizers."""
    return frame is not None and frame.f_code.co_filename.startswith(_OPTIMIZERS)


def join_paths(outer: str | None, inner: str | None) -> str | None:
    return outer if inner is None else ".".join(filter(None, (outer, inner)))


def place_node(node: Any) -> Place:
    """Returns where a node of an FX graph was traced from."""
    frames = re.findall(r'File "(.*)", line (\d+)', node.meta.get("stack_trace") or "")
    lines = choose_lines([(file, int(line)) for file, line in reversed(frames)])
    stack = node.meta.get("nn_module_stack") or node.meta.get("fwd_nn_module_stack")
    if not stack:
        return Place(*lines, None)
    # A path is like `L['self'].blocks.7` or `L['self']._modules['blocks']`.
    path = list(stack.values())[-1][0]
    path = re.sub(r"^(getattr\()*[LG]\['[^']*'\]", "", path).replace("._modules", "")
    return Place(*lines, clean_path(".".join(re.findall(r"[^.,()\[\]' ]+", path))))


def nest(own: Place, around: Place) -> Place:
    """Returns the place of an op in a graph that was called at `around`."""
    library = own.library if own.user else own.library or around.library
    module = join_paths(around.module, own.module)
    return around._replace(user=own.user or around.user, library=library, module=module)


def _place_generated_line(frame: FrameType) -> Place:
    """A back end other than Inductor interprets a graph, or runs FX's Python of it."""
    if frame.f_code is _RUN_OF_NODE:
        return place_node(frame.f_locals["n"])
    graph = frame.f_locals.get("self")
    if not isinstance(graph, torch.fx.GraphModule):
        return _NOWHERE
    offset = frame.f_lineno - frame.f_code.co_firstlineno
    index = (graph._lineno_map or {}).get(offset)
    if index is None:
        return _NOWHERE
    return place_node(next(itertools.islice(graph.graph.nodes, index, None)))


class Places:
    """Those of a further thread have the `first` thread's."""

    def __init__(self, first: "Places | None" = None) -> None:
        self._first = first
        self._last_result: tuple[torch.Tensor, Place] | None = None
        #: Whether there are nodes of further threads.
        self._has_marks = False
        #: The outermost modules that have run in this step.
        self.models: list[torch.nn.Module] = []
        #: The call of each backward pass that is running, from the outside in.
        self.backward_calls: list[Place] = []
        #: No frame outside this one can be of a module that matters.
        self.outermost: FrameType | None = None
        #: The call of the optimizer that is running, which all its ops share.
        self.update: Place | None = None
        self._paths: dict[int, tuple[torch.nn.Module, str]] = {}
        # By the depth of backward passes and the number of a node, its forward op.
        self._nodes: dict[tuple[int, int], Place] = {}
        self._older_nodes: dict[tuple[int, int], Place] = {}
        # Each thread numbers its own nodes.
        self._last_nodes = {get_ident(): _get_sequence_nr()}

    @contextmanager
    def running_backward(self) -> Iterator[None]:
        self.backward_calls.append(self.capture())
        try:
            yield
        finally:
            self.backward_calls.pop()

    def forget_models(self) -> None:
        """Another thread may call it."""
        self.models, self._paths = [], {}

    def forget_old_nodes(self) -> None:
        self._older_nodes, self._nodes = self._nodes, {}

    def _name_module(self, frame: FrameType | None) -> str:
        modules, paths = [], self._paths
        while frame:
            if frame.f_code is _CALL_OF_MODULE:
                modules.append(frame.f_locals["self"])
            frame = frame.f_back
        if id(modules[-1]) not in paths:
            self.models.append(modules[-1])
            for path, module in modules[-1].named_modules():
                paths[id(module)] = module, clean_path(path)
        # One that is made on the spot goes by the module around it.
        path = next(paths[id(x)][1] for x in modules if id(x) in paths)
        paths[id(modules[0])] = modules[0], path
        return path

    def _walk(self, frame: Any, stops_at_engine: bool) -> Place:
        user = library = module = None
        is_scaling = False
        while frame:
            code = frame.f_code
            if code is _CALL_OF_MODULE:
                if module is None:
                    known = self._paths.get(id(frame.f_locals["self"]))
                    module = known[1] if known else self._name_module(frame)
                if user:
                    break
            elif user is None:
                role = ROLES[code.co_filename]
                if role is Role.USER:
                    user = code.co_filename, frame.f_lineno
                    if module is not None:
                        break
                elif role is Role.LIBRARY:
                    library = library or (code.co_filename, frame.f_lineno)
                elif role is Role.SCALER:
                    is_scaling = True
                elif role is Role.GRAPH or code is _RUN_OF_NODE:
                    around = self._walk(frame.f_back, stops_at_engine)
                    return nest(_place_generated_line(frame), around)
                elif role is Role.ENGINE and stops_at_engine:
                    break
            if frame is self.outermost and user:
                break
            frame = frame.f_back
        return Place(user, library, module, False, is_scaling)

    def find_forward(self, node: Any) -> Place | None:
        """Returns the place of the op that made one of autograd's nodes."""
        first = self._first or self
        if first._has_marks and _MARK in node.metadata:
            return node.metadata[_MARK]  # type: ignore[no-any-return]
        number = node._sequence_nr()
        if type(node).__name__ == "CopySlices":
            number -= 1  # It is made just after the node that it wraps.
        # Each thread counts for itself, and a backward pass may have its own.
        depth = len(self.backward_calls)
        for key in (depth - 1, number), (depth, number), (0, number):
            if place := self._nodes.get(key) or self._older_nodes.get(key):
                return place
        return self._first.find_forward(node) if self._first else None

    def note_result(self, result: Any, place: Place) -> None:
        """A number does not say whose node it is, so further threads mark theirs."""
        if self._first and torch.is_grad_enabled():
            self.mark_last_node()
            tensor = (
                result[0] if isinstance(result, list | tuple) and result else result
            )
            if isinstance(tensor, torch.Tensor):
                self._last_result = tensor, place

    def mark_last_node(self) -> None:
        """A result gets its node only after the op has been logged."""
        last, self._last_result = self._last_result, None
        if last and self._first and (node := last[0].grad_fn):
            self._first._has_marks = True
            node.metadata.setdefault(_MARK, last[1])

    def _capture_in_backward(self, frame: FrameType | None) -> Place:
        is_engine = frame is None or frame.f_code is _RUN_OF_BACKWARD
        own = _NOWHERE if is_engine else self._walk(frame, stops_at_engine=True)
        if own.module is not None and torch.is_grad_enabled():
            if own.user is None and self.backward_calls:
                return own._replace(user=self.backward_calls[0].user)
            return own  # A checkpoint runs its forward again.
        node = _current_autograd_node()
        forward = self.find_forward(node) if node else None
        if forward is None:
            forward = self.backward_calls[-1] if self.backward_calls else own
        if own.user:
            return Place(own.user, own.library, forward.module, True)
        return Place(forward.user, own.library or forward.library, forward.module, True)

    def capture(self) -> Place:
        return self.locate(sys._getframe(1))

    def locate(self, frame: FrameType | None) -> Place:
        """A device's thread of backward has no frames."""
        if self.update and is_optimizer(frame):
            return self.update
        if _current_graph_task_id() == -1:
            return self._walk(frame, stops_at_engine=False)
        return self._capture_in_backward(frame)

    def note_node(self, place: Place, first: int | None = None) -> bool:
        """Returns true if autograd has made a node since the last op.

        It makes one just before its op runs, so that is the op at `place`. An op
        that ran hidden has all from the number `first` on.
        """
        number = _get_sequence_nr()
        if number == self._last_nodes.get(get_ident(), 0):
            return False
        self._last_nodes[get_ident()] = number
        if len(self._nodes) > _MAX_NODES:
            self.forget_old_nodes()
        for node in range(number - 1 if first is None else first, number):
            self._nodes.setdefault((len(self.backward_calls), node), place)
        return True
