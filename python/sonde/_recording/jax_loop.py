"""Records the Python around JAX's calls, and the program of each of those."""

import functools
import sys
import traceback
from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from jax._src import api, array, stages

from .._jax import hooks
from .._patching import SharedPatches, replaced
from .jax_programs import lower_call, print_program
from .literals import print_shape
from .threads import RecordedThread, find_thread
from .trace import Call

_PRINTS = "__repr__", "__str__", "__format__"
_NUMBERS = "item", "__bool__", "__int__", "__float__", "__index__", "__complex__"
#: JAX reads arrays for its own ends in these, such as the constants of a program.
_INTERNALS = "/interpreters/mlir.py", "/interpreters/pxla.py", "/jax/_src/callback.py"


def _name_read() -> str | None:
    """Returns what the program has called, given the frames of JAX under it."""
    names = []
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if frame.f_code.co_filename.endswith(_INTERNALS):
            return None
        if "/jax/_src/" in frame.f_code.co_filename:
            names.append(frame.f_code.co_name)
    if "wait_for_tokens" in names:  # JAX does so when the interpreter exits.
        return None
    if "device_get" in names:
        return "jax.device_get"
    if any(name in _PRINTS for name in names):
        return "jax.Array.__repr__"
    known = (name for name in names[::-1] if name in (*_NUMBERS, "tolist"))
    return f"jax.Array.{next(known, '__array__')}"


@functools.lru_cache(maxsize=256)
def _takes_gradient(program: str) -> bool:
    return "transpose(jvp(" in program


class _Listener:
    def __init__(self, thread: RecordedThread) -> None:
        self._thread = thread
        self._trace = thread.trace

    def note(self, name: str, value: Any) -> None:
        trace = self._trace
        stack, reason = trace.stacks.capture(), self._thread.get_reason()
        key = stack, name, reason
        if key not in trace.known_calls:
            type_ = print_shape(value.shape, value.dtype)
            operand = trace.make_value(type_, trace.sides.get_device(0), type_)
            trace.arguments.append(operand)
            call = Call(name, stack, None, operand.name, [operand], reason=reason)
            call.returns_number = name.endswith(_NUMBERS)
            trace.known_calls[key] = trace.add(call)
        self._thread.count(trace.known_calls[key])

    def see_host_read(self, value: Any, is_item: bool) -> None:
        if not self._thread.recording.is_closed and (name := _name_read()):
            self.note("jax.Array.item" if is_item else name, value)

    def run_call(
        self, run: Callable[[], Any], args: Any, params: dict[str, Any], is_direct: bool
    ) -> Any:
        if not self._thread.recording.is_closed:
            lower = functools.partial(lower_call, args, params)
            self.note_program(params["name"], params["jaxpr"], lower)
        return run()

    def note_program(
        self, name: str, program: Hashable, lower: Callable[[], Any]
    ) -> None:
        thread, trace = self._thread, self._trace
        key = program, thread.get_reason()
        if key not in trace.known_calls:
            call = Call(name, trace.stacks.capture(), reason=key[1])
            try:
                call.program = print_program(lower(), name)
            except Exception as error:  # JAX has many of its own.
                thread.note_gap(f"'{name}' could not be lowered: {error}")
                return
            trace.known_calls[key] = trace.add(call)
        call = trace.known_calls[key]
        # JAX has no optimizer to ask, but a step takes a gradient.
        if _takes_gradient(call.program):
            thread.recording.begin_step(name)
            thread.recording.steps[name] += 1
            trace.round += 1
        thread.count(call)


#: What each function was compiled from, ahead of time.
_sources: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()


def _watch_compiling(compile_: Callable[..., Any]) -> Callable[..., Any]:
    def watched(lowered: Any, *args: Any, **kwargs: Any) -> Any:
        compiled = compile_(lowered, *args, **kwargs)
        _sources[compiled] = lowered
        return compiled

    return watched


def _watch_compiled(run: Callable[..., Any]) -> Callable[..., Any]:
    def watched(compiled: Any, /, *args: Any, **kwargs: Any) -> Any:
        if thread := find_thread():
            if lowered := _sources.get(compiled):
                name = lowered._lowering._name.removeprefix("jit(").removesuffix(")")
                _Listener(thread).note_program(name, lowered, lambda: lowered)
            else:
                advice = "compile it during the check, or check what `lower` returns"
                thread.note_gap(f"a compiled function was not judged; {advice}")
        return run(compiled, *args, **kwargs)

    return watched


def _watch(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    def watched(value: Any, *args: Any, **kwargs: Any) -> Any:
        first = value[0] if isinstance(value, list) and value else value
        is_heard = isinstance(first, array.ArrayImpl) and hooks.is_heard()
        if is_heard and (thread := find_thread()) and _name_read():
            _Listener(thread).note(name, first)
            with hooks.hidden():
                return function(value, *args, **kwargs)
        return function(value, *args, **kwargs)

    return watched


def _install(undo: ExitStack) -> None:
    def watch(owner: Any, attribute: str, name: str) -> None:
        watched = _watch(name, getattr(owner, attribute))
        undo.enter_context(replaced(owner, attribute, watched))

    watch(array.ArrayImpl, "block_until_ready", "jax.block_until_ready")
    watch(api.xc, "batched_block_until_ready", "jax.block_until_ready")
    compile_ = _watch_compiling(stages.Lowered.compile)
    undo.enter_context(replaced(stages.Lowered, "compile", compile_))
    run = _watch_compiled(stages.Compiled.__call__)
    undo.enter_context(replaced(stages.Compiled, "__call__", run))
    # On the CPU, NumPy takes an array's memory and calls none of its methods.
    if sys.version_info >= (3, 12):
        watch(array.ArrayImpl, "__buffer__", "jax.Array.__array__")
    else:
        watch(np, "asarray", "jax.Array.__array__")
        watch(np, "array", "jax.Array.__array__")


_patches = SharedPatches(_install)


@contextmanager
def _record_thread(thread: RecordedThread) -> Iterator[None]:
    with hooks.listening(_Listener(thread)):
        yield


def start(thread: RecordedThread, undo: ExitStack) -> None:
    undo.enter_context(_patches)
    thread.recording.frontends.append(_record_thread)
    undo.enter_context(_record_thread(thread))
