"""One watch's part in a JAX program."""

import weakref
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import jax
import jax.numpy as jnp
from jax._src import source_info_util
from jax._src.state.types import RefEffect

from .._judge import Judge
from .._run import HAS_NAN
from . import hooks, jaxprs
from .arrays import find_flags, is_concrete
from .calls import Call, Chain, Makers, Output
from .handover import Prober
from .program import Ports

#: So many ops outside `jit` are measured as one program.
_MAX_UNMEASURED = 500
_UNNAMED = "an array from outside"


def _list_outputs(call: Call) -> list[Output]:
    return [Output(call, index) for index in range(len(call.params["jaxpr"].out_avals))]


def _name_leaves(tree: Any, name: str) -> list[tuple[str, Any]]:
    leaves = jax.tree_util.tree_leaves_with_path(tree)
    return [
        (name + jax.tree_util.keystr(path), x) for path, x in leaves if is_concrete(x)
    ]


class Session:
    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._prober = Prober(judge)
        self._makers = Makers()
        #: How often the watched function, and each jitted one, has been called.
        self._num_calls = 0
        self._counts: Counter[Any] = Counter()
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
                self._judge_eager([])
        finally:
            self._num_calls += 1
            self._names.clear()
            self._unmeasured.clear()

    def close(self) -> None:
        self._makers.clear()

    def judge_if_suspect(self) -> None:
        """Each call has been judged as it returned."""

    def name_inputs(self, inputs: dict[str, Any]) -> None:
        for argument, item in inputs.items():
            self._names |= {id(x): name for name, x in _name_leaves(item, argument)}

    def see_result(self, result: Any) -> None:
        with hooks.hidden():
            self._judge_eager(_name_leaves(result, "result"))

    def see_host_read(self, array: Any) -> None:
        if self._makers.find(array):
            self._judge_eager([("the host", array)])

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
            i: found for i, x in enumerate(args) if (found := self._makers.find(x))
        }
        call = Call(params, list(args), parents, source_info_util.current())
        is_step = is_direct and jaxprs.is_written_by_user(jaxpr, params["name"])
        if jaxprs.list_lasting_effects(jaxpr):
            return self._run_once(call, is_step)

        for index, is_donated in enumerate(params["donated_invars"]):
            if is_donated and is_concrete(args[index]):
                call.args[index] = jnp.copy(args[index])
        results = run()
        flags = find_flags(results)
        if is_step:
            self._judged.clear()
            self._judged.update({id(x): x for x in results if is_concrete(x)})
            self._judge_step(call, any(x & HAS_NAN for x in flags))
            return results
        # What an op outside `jit` makes may yet be discarded.
        is_measured = judge.measures_step(self._num_calls)
        for result, own, output in zip(
            results, flags, _list_outputs(call), strict=True
        ):
            if own or is_measured and is_concrete(result):
                self._makers.add(result, output)
        if is_measured:
            self._unmeasured.append(call)
        if len(self._unmeasured) == _MAX_UNMEASURED:
            self._judge_eager([])
        return results

    def _count_step(self, call: Call) -> int:
        info = call.params["jaxpr"].jaxpr.debug_info
        step = self._counts[info.func_src_info]
        self._counts[info.func_src_info] += 1
        self._judge.store.run.set_step(step)
        return step

    def _name_ports(self, call: Call, chain: Chain, is_step: bool = True) -> Ports:
        jaxpr = call.params["jaxpr"]
        info, count = jaxpr.jaxpr.debug_info, len(jaxpr.out_avals)
        own = zip(map(id, call.args), info.safe_arg_names(len(call.args)), strict=True)
        names = {key: name for key, name in own if name} | self._names
        results = info.safe_result_paths(count) if is_step else _name_kept(count)
        return Ports(
            tuple(names.get(id(x), _UNNAMED) for x in chain.inputs), tuple(results)
        )

    def _judge_step(self, call: Call, has_nan: bool) -> None:
        judge, step = self._judge, self._count_step(call)
        has_nan &= judge.looks_for_nan()
        if has_nan or judge.measures_step(step):
            chain = Chain(_list_outputs(call))
            _, error = self._prober.run(
                chain, self._name_ports(call, chain), step, has_nan
            )
            if error:
                judge.announce(error)

    def _run_once(self, call: Call, is_step: bool) -> Any:
        """A call with side effects has its probes from the start."""
        call.parents = {}
        chain = Chain(_list_outputs(call), call)
        donated = [i for i, x in enumerate(call.params["donated_invars"]) if x]
        ports = replace(self._name_ports(call, chain, is_step), donated=tuple(donated))
        step = self._count_step(call) if is_step else self._num_calls
        results, error = self._prober.run(chain, ports, step, None)
        if error:
            self._judge.announce(error)
        return results

    def _judge_eager(self, leaving: Sequence[tuple[str, Any]]) -> None:
        """Takes the arrays that leave the program, with their names."""
        judge = self._judge
        if leaving:
            judge.store.run.set_step(self._num_calls)
        leaving = [pair for pair in leaving if id(pair[1]) not in self._judged]
        flags = find_flags([x for _, x in leaving]) if judge.looks_for_nan() else []
        has_nan = any(x & HAS_NAN for x in flags)
        kept = [
            x
            for call in self._unmeasured
            if call.can_run()
            for x in _list_outputs(call)
        ]
        if not (has_nan or kept):
            return
        self._unmeasured = []
        exits = [pair for pair, own in zip(leaving, flags, strict=False) if own]
        chain = Chain([*(self._makers.find(x) or x for _, x in exits), *kept])
        inputs = tuple(self._names.get(id(x), _UNNAMED) for x in chain.inputs)
        ports = Ports(inputs, (*(name for name, _ in exits), *_name_kept(len(kept))))
        _, error = self._prober.run(chain, ports, self._num_calls, has_nan)
        if error:
            judge.announce(error)


def _name_kept(count: int) -> list[str]:
    """A result with such a name does not count as leaving the program."""
    return [f"saved_{index}" for index in range(count)]
