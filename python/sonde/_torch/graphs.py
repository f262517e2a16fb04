"""What a compiled graph holds, and what one call of it adds to a log."""

import functools
import operator
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import torch
from torch.fx import Graph, GraphModule, Node
from torch.fx.node import map_arg

from .._run import HAS_INFINITY, HAS_NAN
from . import ops
from .events import Event, Excuse, Exit, ExitKind
from .ops import Kind, Op
from .places import Place, nest, place_node
from .sights import CLEAN, Sight
from .tensors import FLOATS, View

# These give a special wherever they get one, and make none.
_NEUTRAL = frozenset(
    f"aten.{name}"
    for name in [
        "_unsafe_view",
        "abs",
        "alias",
        "clone",
        "detach",
        "expand",
        "neg",
        "permute",
        "reshape",
        "squeeze",
        "t",
        "transpose",
        "unsqueeze",
        "view",
        "copy_",
    ]
)


@dataclass(frozen=True)
class Ref:
    """One of a graph's values, by its position."""

    index: int


@dataclass
class Call:
    op: Op
    args: Any
    kwargs: Any
    results: list[int]
    #: Its module's path is from the object that the compiled function starts at.
    place: Place


def _is_neutral(call: Call) -> bool:
    """A small constant cannot make a finite number overflow."""
    if call.op.name in ("aten.add", "aten.sub", "aten.mul") and not call.kwargs:
        return isinstance(call.args[1], int | float) and 1e-4 < abs(call.args[1]) <= 1
    return call.op.name in _NEUTRAL


def _has_used_indices(node: Node, is_backward: bool) -> bool:
    """Takes an op that gives values and indices. A graph may only save the latter."""
    output = node.graph.output_node()
    # Inductor lists none unless it keeps their strides.
    visible = output.meta.get("user_visible_output_idxs")
    returned = [output.args[0][x] for x in visible] if visible else output.args[0]
    views = [x for x in node.users if x.args[1:] == (1,)]
    for view in views:
        for user in set(view.users) - {output}:
            op = ops.describe(user.target)
            if op.kind is Kind.VIEWS:
                views.append(user)
            elif not (is_backward and ops.spreads_gradient(op)):
                return True
    return not is_backward and any(x in returned for x in views)


def _has_choice_in_body(graph: Graph) -> bool:
    bodies = [x for x in graph.owning_module.modules() if isinstance(x, GraphModule)]
    return any(
        ops.describe(node.target).chooses
        for body in bodies[1:]
        for node in body.graph.nodes
        if isinstance(node.target, torch._ops.OpOverload)
    )


def is_tensor(node: Node) -> bool:
    return isinstance(node.meta.get("val"), torch.Tensor)


class GraphInfo:
    """It keeps no node, and so none of the compiler's memory."""

    def __init__(self, is_backward: bool) -> None:
        self.is_backward = is_backward
        self.calls: list[Call] = []
        #: For each value, its sizes as numbers or expressions, and its dtype.
        self.types: list[tuple[list[Any], torch.dtype]] = []
        #: For each input and output, its value, or for a size its expression.
        self.inputs: list[Any] = []
        self.outputs: list[int | None] = []
        #: The values that the probes give, in their order.
        self.probed: list[int] = []
        self.written_inputs: set[int] = set()
        self.chooses = False
        #: Whether it picks an index inside an op such as `cond`, where no probe goes.
        self.hides_choice = False

    def read(self, graph: Graph, keeps_values: bool) -> list[Node]:
        """Returns the nodes that need a probe."""
        values: dict[Node, int] = {}
        calls: dict[Node, Call] = {}
        nodes = []
        self.hides_choice = _has_choice_in_body(graph)
        for node in graph.nodes:
            if is_tensor(node):
                values[node] = len(self.types)
                example = node.meta["val"]
                sizes = [
                    x if isinstance(x, int) else x.node.expr for x in example.shape
                ]
                self.types.append((sizes, example.dtype))
            if node.op == "placeholder":
                size = getattr(node.meta.get("val"), "node", None)
                self.inputs.append(values.get(node, size and size.expr))
            elif node.op == "output":
                self.outputs = [
                    values.get(x) if isinstance(x, Node) else None for x in node.args[0]
                ]
            elif node.op == "call_function":
                call = self._add_call(node, values, calls)
                if (
                    call
                    and node in values
                    and self._needs_probe(node, call, keeps_values)
                ):
                    nodes.append(node)
                    self.probed.append(values[node])
        return nodes

    def _add_call(
        self, node: Node, values: dict[Node, int], calls: dict[Node, Call]
    ) -> Call | None:
        if node.target is operator.getitem:
            call = calls.get(node.args[0])
        elif isinstance(node.target, torch._ops.OperatorBase):
            args, kwargs = map_arg(
                (node.args, node.kwargs),
                lambda x: Ref(values[x]) if x in values else ...,
            )
            op = ops.describe(node.target)
            if op.gives_values:
                is_used = _has_used_indices(node, self.is_backward)
                op = replace(op, chooses=is_used, gives_values=False)
            call = Call(op, args, kwargs, [], place_node(node))
            self.calls.append(call)
            self.chooses |= op.chooses
            if op.written and isinstance(args[0], Ref):
                self.written_inputs.add(args[0].index)
        else:
            return None
        if call:
            calls[node] = call
            if node in values:
                call.results.append(values[node])
        return call

    @staticmethod
    def _needs_probe(node: Node, call: Call, keeps_values: bool) -> bool:
        op, example = call.op, node.meta["val"]
        if op.kind in (Kind.ALLOCATES, Kind.RECEIVES) or op.written:
            return False
        if keeps_values:
            return True
        return example.dtype in FLOATS and not _is_neutral(call)

    def locate(self, call: Call, around: Place) -> Place:
        """`around` is the place of the call of the graph."""
        return nest(call.place, around)._replace(is_backward=self.is_backward)


def substitute(item: Any, values: Sequence[Any]) -> Any:
    if isinstance(item, Ref):
        return values[item.index]
    if isinstance(item, list | tuple):
        return [substitute(part, values) for part in item]
    if isinstance(item, dict):
        return {name: substitute(part, values) for name, part in item.items()}
    return item


@dataclass(eq=False)
class GraphCall:
    """It stands in a log for the events of all the graph's ops."""

    info: GraphInfo
    place: Place
    step: int
    excuse: Excuse | None
    #: By value, for the inputs and the outputs.
    views: dict[int, View] = field(default_factory=dict)
    input_sights: dict[int, Sight] = field(default_factory=dict)
    sizes: dict[Any, int] = field(default_factory=dict)
    #: By value, for those that hold a special.
    flags: dict[int, int] = field(default_factory=dict)
    is_measured: bool = False
    _entries: list[Event | Exit] | None = None

    def take_table(self, start: int, magnitudes: list[float]) -> None:
        for value, magnitude in zip(self.info.probed[start:], magnitudes, strict=False):
            # A fused kernel is wider than its types, until it stores.
            if magnitude != magnitude:
                self.flags[value] = HAS_NAN
            elif magnitude > 65519 and magnitude > _get_limit(
                self.info.types[value][1]
            ):
                self.flags[value] = HAS_INFINITY

    def get_flags(self) -> int:
        return functools.reduce(operator.or_, self.flags.values(), 0)

    def _get_view(self, value: int) -> View:
        sizes, dtype = self.info.types[value]
        known = [x if isinstance(x, int) else x.subs(self.sizes) for x in sizes]
        shape = tuple(int(x) if isinstance(x, int) or x.is_number else 1 for x in known)
        return self.views.get(value) or ((id(self), value), 0, shape, (), dtype)

    def list_exits(self) -> list[Exit]:
        if not (self.flags or any(x.flags for x in self.input_sights.values())):
            return []
        return [entry for entry in self.expand() if isinstance(entry, Exit)]

    def expand(self) -> list[Event | Exit]:
        if self._entries is None:
            views = [self._get_view(value) for value in range(len(self.info.types))]
            sights = {views[value]: x for value, x in self.input_sights.items()}
            probed = set(self.info.probed)
            self._entries = []
            for call in self.info.calls:
                event = self._replay(call, views, sights, probed)
                for scores in event.list_operands() if call.op.chooses else ():
                    if sights.get(scores, CLEAN).flags & HAS_NAN:
                        found = ExitKind.CHOICE, event.place, self.step
                        self._entries.append(Exit(*found, scores, sights[scores]))
                self._entries.append(event)
        return self._entries

    def _replay(
        self, call: Call, views: list[View], sights: dict[View, Sight], probed: set[int]
    ) -> Event:
        op = call.op
        args, kwargs = substitute(call.args, views), substitute(call.kwargs, views)
        if op.written and isinstance(call.args[0], Ref):
            for value in call.results:
                views[value] = args[0]
        results = [views[value] for value in call.results]
        place = self.info.locate(call, self.place)
        event = Event(op, place, self.step, args, kwargs, results, excuse=self.excuse)
        event.is_derived = op.kind is Kind.VIEWS
        seen = {view: sights.get(view, CLEAN) for view in event.list_operands()}
        inherited = functools.reduce(operator.or_, (x.flags for x in seen.values()), 0)
        found = []
        for value, view in zip(call.results, results, strict=True):
            is_inherited = value not in probed and view[4] in FLOATS
            flags = inherited if is_inherited else self.flags.get(value, 0)
            sights[view] = Sight(flags) if flags else CLEAN
            found.append(sights[view])
        if any(sight.flags for sight in found):
            event.result_sights, event.operand_sights = found, seen
        return event


def _get_limit(dtype: torch.dtype) -> float:
    return float(torch.finfo(dtype).max)
