"""Puts probes into a graph just before Inductor compiles it.

By then autograd has made the backward graph, and the two have been split. A probe is
one more output: a bound on the size of a value, or for `stats` and `dump` the
value itself.
"""

import functools
import operator
import sys
from typing import Any

import torch
from torch._inductor import config
from torch._inductor.compile_fx import compile_fx_inner
from torch._inductor.output_code import OutputCode
from torch.fx import GraphModule, Node
from torch.fx.experimental.symbolic_shapes import statically_known_true

from . import sights
from .graphs import GraphCall, GraphInfo, substitute
from .listening import hidden, uncompiled
from .places import Place
from .recorder import Recorder
from .tensors import list_tensors

aten, prims = torch.ops.aten, torch.ops.prims
_HIDDEN_CHOICE = (
    "the choice of an index inside a compiled branch or loop; compute it outside"
)


def _call(module: GraphModule, function: Any, *args: Any) -> Node:
    node = module.graph.call_function(function, args)
    examples = torch.fx.node.map_arg(args, lambda x: x.meta["val"])
    with torch._guards.detect_fake_mode(examples), torch.no_grad():
        node.meta["val"] = function(*examples)
    return node


def _measure(module: GraphModule, node: Node) -> Node:
    """Returns a number that is NaN if any element is, and else too large if any is."""
    example = node.meta["val"]
    # An empty tensor has no largest, and a size may depend on the data.
    is_filled = all(statically_known_true(size > 0) for size in example.shape)
    if example.is_complex():
        node = _call(module, aten.abs.default, node)
    wide = torch.float64 if node.meta["val"].dtype == torch.float64 else torch.float32
    if node.meta["val"].dtype != wide:
        node = _call(module, prims.convert_element_type.default, node, wide)
    node = _call(module, aten.abs.default, node)
    if is_filled and torch.finfo(example.dtype).max < 1e38:
        node = _call(module, aten.amax.default, node, list(range(example.dim())))
    else:
        # A sum is quicker, and scaling keeps it finite if its terms are.
        node = _call(module, aten.mul.Tensor, node, 2.0**-30)
        node = _call(module, aten.sum.default, node)
    return _call(module, aten.unsqueeze.default, node, 0)


def _add_table(module: GraphModule, nodes: list[Node]) -> list[tuple[Node, list[int]]]:
    """Returns a table for each device and type, with the positions that it has."""
    groups: dict[Any, list[tuple[int, Node]]] = {}
    for position, node in enumerate(nodes):
        # Beside its value, a probe does not keep that alive.
        with module.graph.inserting_before(_find_next_op(node)):
            cell = _measure(module, node)
        example = cell.meta["val"]
        groups.setdefault((example.device, example.dtype), []).append((position, cell))
    with module.graph.inserting_before(module.graph.output_node()):
        return [
            (
                _call(module, aten.cat.default, [x for _, x in cells]),
                [i for i, _ in cells],
            )
            for cells in groups.values()
        ]


def _find_next_op(node: Node) -> Node:
    node = node.next
    while node.target is operator.getitem:
        node = node.next
    return node


class _ProbedGraph(OutputCode):
    """It takes the probes' outputs off again, watched or not."""

    def __init__(self, compiled: Any, info: GraphInfo, keeps_values: bool) -> None:
        self._compiled, self._info, self._keeps_values = compiled, info, keeps_values
        self._boxed_call = True

    def __getattr__(self, name: str) -> Any:
        return getattr(self._compiled, name)

    @uncompiled
    def __call__(self, inputs: list[Any]) -> Any:
        count = len(self._info.outputs)
        with hidden() as listeners, torch.no_grad():
            finish = self._start_with_values if self._keeps_values else self._start
            endings = []
            for recorder in listeners:
                place = recorder.begin_op(sys._getframe())
                if self._info.hides_choice:
                    recorder.on_gap(_HIDDEN_CHOICE)
                if recorder.is_on:
                    with recorder.team.lock:
                        endings.append((recorder, finish(recorder, place, inputs)))
            outputs = self._compiled(inputs)
            for recorder, end in endings:
                with recorder.team.lock:
                    end(outputs[:count], outputs[count:])
        return outputs[:count]

    def _start(self, recorder: Recorder, place: Place, inputs: list[Any]) -> Any:
        info, looker = self._info, recorder.looker
        call = GraphCall(info, place, recorder.step, recorder.excuse)
        written = []
        for value, item in zip(info.inputs, inputs, strict=True):
            if not isinstance(value, int):
                if value is not None and isinstance(item, int):
                    call.sizes[value] = item
                continue
            for tensor, view in list_tensors(item):
                if not info.is_backward:
                    recorder.log.use_indices([view[0]])
                call.views[value] = view
                call.input_sights[value] = sight = looker.recall(tensor, view)
                if value in info.written_inputs:
                    written.append((tensor, view))
                elif sight is sights.CLEAN:
                    looker.clean.add(view)

        def end(outputs: Any, tables: Any) -> None:
            tensors = [
                tensor for tensor, _ in list_tensors([outputs, tables]) + written
            ]
            on_host = all(x.device.type in sights.HOST_DEVICES for x in tensors)
            is_finite = on_host
            start = 0
            for table in tables:
                take = functools.partial(call.take_table, start)
                start += len(table)
                if table.device.type in sights.HOST_DEVICES:
                    take(table.tolist())
                else:
                    looker.queue_table(table.clone(), take)
            is_finite &= not call.flags
            is_finite &= not any(x.flags for x in call.input_sights.values())
            results = written
            for value, item in zip(info.outputs, outputs, strict=True):
                if value is None:
                    continue
                for tensor, view in list_tensors(item):
                    call.views.setdefault(value, view)
                    results.append((tensor, view))
            for tensor, view in results:
                looker.note_write(view)
                if is_finite:
                    looker.clean.add(view)
                else:
                    looker.taint(tensor, view)
            recorder.log.entries.append(call)
            recorder.log.notable.append(call)
            if info.chooses:
                recorder.log.choosing_graphs.append(call)

        return end

    def _start_with_values(
        self, recorder: Recorder, place: Place, inputs: list[Any]
    ) -> Any:
        info = self._info
        values: list[Any] = [None] * len(info.types)
        originals = {}
        for value, item in zip(info.inputs, inputs, strict=True):
            if isinstance(value, int):
                values[value] = item
        # The ops are logged after the graph has run, and need what they read.
        for value in info.written_inputs:
            if values[value] is not None:
                originals[value] = values[value]
                values[value] = recorder.run_op(
                    aten.clone.default, (values[value],), {}, sys._getframe()
                )

        def end(outputs: Any, probed: Any) -> None:
            for value, tensor in zip(info.probed, probed, strict=True):
                values[value] = tensor
            for call in info.calls:
                args, kwargs = (
                    substitute(call.args, values),
                    substitute(call.kwargs, values),
                )
                results = [values[value] for value in call.results]
                if (
                    call.op.written
                    and getattr(call.args[0], "index", None) in originals
                ):
                    args[0] = originals[call.args[0].index]
                    results = [args[0]]
                own = info.locate(call, place)
                before = recorder.look_before(call.op, own, args, kwargs)
                result = results[0] if len(results) == 1 else results
                recorder.record(call.op, own, args, kwargs, result, before)

        return end


@hidden()
def compile_with_probes(
    keeps_values: bool, module: GraphModule, inputs: Any, **options: Any
) -> OutputCode:
    info = GraphInfo(is_backward=options.get("is_backward", False))
    extra = info.read(module.graph, keeps_values)
    if not keeps_values:
        tables = _add_table(module, extra)
        info.probed = [info.probed[i] for _, positions in tables for i in positions]
        extra = [table for table, _ in tables]
    output = module.graph.output_node()
    output.args = ((*output.args[0], *extra),)
    if "original_output_strides" in output.meta:
        output.meta["original_output_strides"] += [None] * len(extra)
    module.recompile()

    with config.patch(fx_graph_cache=False, fx_graph_remote_cache=False):
        compiled = compile_fx_inner(module, inputs, **options)
    context = torch._guards.TracingContext.try_get()
    if context and context.output_strides:
        del context.output_strides[len(info.outputs) :]
    return _ProbedGraph(compiled, info, keeps_values)
