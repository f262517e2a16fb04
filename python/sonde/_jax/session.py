"""One watch's part in a JAX program."""

import weakref
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax._src import source_info_util
from jax._src.state.types import RefEffect

from .._judge import HOST_READ, Judge
from .._run import HAS_NAN
from .._structures import find_in
from . import hooks, jaxprs
from .arrays import describe, find_flags, is_concrete, to_element_type
from .calls import Call, Chain, Makers, Output
from .handover import Prober
from .program import Ports

#: So many ops outside `jit` are measured as one program.
_MAX_UNMEASURED = 500
_UNNAMED = "an array from outside"


def _list_outputs(call: Call) -> list[Output]:
    return [Output(call, index) for index in range(len(call.params["jaxpr"].out_avals))]


def _name_arrays(tree: Any, name: str, opens_objects: bool) -> list[tuple[str, Any]]:
    return [
        found
        for path, leaf in jax.tree_util.tree_leaves_with_path(tree)
        for found in find_in(
            leaf, jax.Array, name + jax.tree_util.keystr(path), opens_objects
        )
    ]


class Steps:
    """Each call of a watched function is a step. Within the first, or in a block,
    so is each call of one jitted function, and outside `jit` each backward pass."""

    def __init__(self) -> None:
        self.num_calls = 0
        self._counts: Counter[Any] = Counter()
        self._num_backwards = 0
        self._is_in_backward = False

    def count_jitted(self, jaxpr: Any) -> int:
        function = jaxpr.jaxpr.debug_info.func_src_info
        self._counts[function] += 1
        return self.num_calls or self._counts[function] - 1

    def count_op(self, is_backward: bool) -> int:
        self._num_backwards += self._is_in_backward and not is_backward
        self._is_in_backward = is_backward
        return self.num_calls or self._num_backwards


class Session:
    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._prober = Prober(judge)
        self._makers = Makers()
        self._steps = Steps()
        self._names: dict[int, str] = {}
        self._unmeasured: list[Call] = []
        #: The results of the last jitted function, which need no second look.
        self._judged: weakref.WeakValueDictionary[int, Any] = (
            weakref.WeakValueDictionary()
        )

    @contextmanager
    def watching(self, is_call: bool) -> Iterator[None]:
        try:
            with hooks.listening(self):
                yield
            with hooks.hidden():
                self._judge_eager(self._find_gradients(self._makers.list_arrays()))
        finally:
            self._steps.num_calls += 1
            self._names.clear()
            self._unmeasured.clear()

    def close(self) -> None:
        self._makers.clear()

    def judge_if_suspect(self) -> None:
        """Each call has been judged as it returned."""

    def name_inputs(self, inputs: dict[str, Any]) -> None:
        for argument, item in inputs.items():
            self._names |= {
                id(x): name for name, x in _name_arrays(item, argument, False)
            }

    def see_result(self, result: Any) -> None:
        arrays = _name_arrays(result, "result", opens_objects=True)
        if not all(is_concrete(x) for _, x in arrays):
            self._judge.note_gap(
                "a function under a transformation; watch the transformed one"
            )
        with hooks.hidden():
            if self._judge.dumps_step(self._steps.num_calls):
                self._dump_results(arrays)
            self._judge_eager(arrays)

    def _dump_results(self, arrays: Sequence[tuple[str, Any]]) -> None:
        for name, array in arrays:
            if is_concrete(array) and isinstance(array.dtype, np.dtype):
                elements = np.asarray(array)
                value = describe(to_element_type(array.dtype), elements)
                self._judge.add_result(name, value)

    def see_host_read(self, array: Any, is_item: bool) -> None:
        if self._judge.dumps_step(self._steps.num_calls) and array.dtype.kind in "fV":
            with hooks.hidden():
                self._dump_results([(HOST_READ, array)])
        if any(x & HAS_NAN for x in find_flags([array])):
            self._judge_eager([("the host", array)])

    def _find_gradients(self, arrays: Sequence[Any]) -> list[tuple[str, Any]]:
        """Takes arrays that are known to have outlived any backward pass."""
        makers = [(self._makers.find(x), x) for x in arrays]
        return [
            ("a gradient", x) for made, x in makers if made and made.call.is_backward
        ]

    def run_call(
        self, run: Callable[[], Any], args: Any, params: dict[str, Any], is_direct: bool
    ) -> Any:
        judge, jaxpr = self._judge, params["jaxpr"]
        judge.has_seen_ops = True
        if not (judge.looks_for_nan() or judge.measures):
            return run()
        if any(isinstance(effect, RefEffect) for effect in jaxpr.effects):
            judge.note_gap(f"'{params['name']}', which takes a JAX reference")
            return run()
        parents = {
            i: made for i, x in enumerate(args) if (made := self._makers.find(x))
        }
        call = Call(params, list(args), parents, source_info_util.current(), step=0)
        is_step = is_direct and jaxprs.is_users_function(jaxpr, call.source.traceback)
        steps = self._steps
        call.step = (
            steps.count_jitted(jaxpr) if is_step else steps.count_op(call.is_backward)
        )
        judge.store.run.set_step(call.step)
        if not call.is_backward and (gradients := self._find_gradients(args)):
            self._judge_eager(gradients)
        if jaxprs.list_lasting_effects(jaxpr):
            return self._run_once(call, is_step)

        for index, is_donated in enumerate(params["donated_invars"]):
            if is_donated and is_concrete(args[index]):
                call.args[index] = jnp.copy(args[index])
        results = run()
        if is_step:
            self._judge_step(call, results)
        else:
            self._note_op(call, results)
        return results

    def _note_op(self, call: Call, results: Sequence[Any]) -> None:
        """What an op outside `jit` makes may yet be discarded."""
        flags, is_measured = find_flags(results), self._judge.measures_step(call.step)
        if any(flags) or is_measured:
            call.keep_arguments()
        for result, own, output in zip(
            results, flags, _list_outputs(call), strict=True
        ):
            if own or is_measured and is_concrete(result):
                self._makers.add(result, output)
        if is_measured:
            self._unmeasured.append(call)
        if len(self._unmeasured) == _MAX_UNMEASURED:
            self._judge_eager([])

    def _name_ports(self, call: Call, chain: Chain, is_step: bool = True) -> Ports:
        jaxpr = call.params["jaxpr"]
        info, count = jaxpr.jaxpr.debug_info, len(jaxpr.out_avals)
        own = zip(map(id, call.args), info.safe_arg_names(len(call.args)), strict=True)
        names = {key: name for key, name in own if name} | self._names
        results = info.safe_result_paths(count) if is_step else [None] * count
        return Ports(
            tuple(names.get(id(x), _UNNAMED) for x in chain.inputs), tuple(results)
        )

    def _judge_step(self, call: Call, results: Sequence[Any]) -> None:
        self._judged.clear()
        self._judged.update({id(x): x for x in results if is_concrete(x)})
        flags = find_flags(results) if self._judge.looks_for_nan() else []
        has_nan = any(x & HAS_NAN for x in flags)
        if has_nan or self._judge.measures_step(call.step):
            chain = Chain(_list_outputs(call), call)
            self._prober.run_again(
                chain, self._name_ports(call, chain), call.step, has_nan
            )

    def _run_once(self, call: Call, is_step: bool) -> Any:
        """A call with side effects has its probes from the start."""
        call.parents = {}
        chain = Chain(_list_outputs(call), call)
        donated = [i for i, x in enumerate(call.params["donated_invars"]) if x]
        ports = replace(self._name_ports(call, chain, is_step), donated=tuple(donated))
        return self._prober.run_first(chain, ports, call.step)

    def _judge_eager(self, leaving: Sequence[tuple[str, Any]]) -> None:
        """Takes the arrays that leave the program, with their names."""
        leaving = [pair for pair in leaving if id(pair[1]) not in self._judged]
        flags = (
            find_flags([x for _, x in leaving]) if self._judge.looks_for_nan() else []
        )
        has_nan = any(x & HAS_NAN for x in flags)
        measured = [call for call in self._unmeasured if call.can_run()]
        if not (has_nan or measured):
            return
        self._unmeasured = []
        exits = [pair for pair, own in zip(leaving, flags, strict=False) if own]
        kept = [output for call in measured for output in _list_outputs(call)]
        chain = Chain([*(self._makers.find(x) or x for _, x in exits), *kept])
        inputs = tuple(self._names.get(id(x), _UNNAMED) for x in chain.inputs)
        ports = Ports(inputs, (*(name for name, _ in exits), *[None] * len(kept)))
        step = max((call.step for call in chain.calls), default=self._steps.num_calls)
        self._prober.run_again(chain, ports, step, has_nan)
