"""Hands the wires on, wherever a process is started or given work."""

import functools
import itertools
import os
import re
import shlex
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from typing import Any
from weakref import WeakSet

from .._patching import SharedPatches, rebound, replaced, when_imported
from . import children

#: What a loader's workers make comes back as an input, and the others only compile.
_HELPERS = "torch.utils.data.", "torchdata.", "torch._inductor.", "sonde._tools"
#: Their workers stay, and wait for work.
_POOLS = (
    *(f"multiprocess{x}.{y}" for x in ("ing", "") for y in ("pool", "managers")),
    *("concurrent.futures.process", "joblib.", "loky."),
)
_STARTUP = os.path.join(os.path.dirname(__file__), "startup")
PYTHON = r"\bpython[\d.]*"
#: A command that keeps `_STARTUP` from its Python.
_ISOLATES = (
    rf"(^|[;&|(] *| -c )\S*{PYTHON}( -[WX] \S+| -\w+)*? -[bBdOPqsuv]*[EIS]"
    rf"|(\benv -i |\bPYTHONPATH=(?!\S*PYTHONPATH)).*{PYTHON} "
)

#: Each returns the wire of an open watch or check, if that covers the caller.
layers: list[Callable[[], str]] = []
#: By each wire that this process has laid, the pools that were given work under it.
pools: dict[str, WeakSet[Any]] = {}
_fork = threading.local()


def _is_called_by(modules: tuple[str, ...]) -> bool:
    frame: Any = sys._getframe()
    while frame and not str(frame.f_globals.get("__name__")).startswith(modules):
        frame = frame.f_back
    return frame is not None


def _find_wires() -> list[str]:
    if not (layers or children.wires) or _is_called_by(_HELPERS):
        return []
    return [*children.wires, *filter(None, (lay() for lay in layers.copy()))]


def _note_child(pid: int) -> None:
    if pid and not _is_called_by(_POOLS):
        children.tell(_find_wires(), pid)


def _after_fork() -> None:
    layers.clear()
    children.look_out(vars(_fork).pop("wires", []))


os.register_at_fork(
    before=lambda: setattr(_fork, "wires", _find_wires()), after_in_child=_after_fork
)


def inherit(wires: list[str]) -> None:
    """The patches stay, as this process hands the wires to its own children."""
    patches.__enter__()
    children.look_out(wires)


def _run_work(wires: list[str], work: Any, /, *args: Any, **kwargs: Any) -> Any:
    inherit(wires)
    return work(*args, **kwargs)


def _read_environment() -> dict[bytes, bytes]:
    """`os.environ` lacks what C and `os.putenv` have set."""
    import ctypes

    entries: Any = ctypes.POINTER(ctypes.c_char_p).in_dll(ctypes.pythonapi, "environ")
    pairs = (x.partition(b"=") for x in itertools.takewhile(bool, entries))
    return {name: value for name, _, value in pairs if name}


def _spell_out(command: Any) -> str:
    """Returns the command, and then the lines of the shell scripts that it names."""
    words = [command] if isinstance(command, str | bytes | os.PathLike) else command
    lines = [" ".join(map(os.fsdecode, words))]
    for word in lines[0].split():
        if not os.path.isfile(word):
            continue
        with suppress(OSError), open(word, errors="replace") as script:
            if word.endswith(".sh") or re.match(r"#!.*sh\b", script.readline(256)):
                lines += [x.strip() for x in script if not x.lstrip().startswith("#")]
    return "; ".join(lines)


def _add_wires(command: Any, env: Mapping[Any, Any] | None) -> Any:
    """Returns the environment with which a program's Python gets the wires."""
    if not (wires := _find_wires()):
        return env
    if re.search(_ISOLATES, _spell_out(command)):
        children.tell(wires, "that ignores the PYTHONPATH that it is given")
    given = _read_environment() if env is None else env
    added = {os.fsdecode(name): os.fsdecode(value) for name, value in given.items()}
    path = added.get("PYTHONPATH", "")
    if not path.startswith(_STARTUP):
        added["PYTHONPATH"] = os.pathsep.join(filter(None, [_STARTUP, path]))
    return added | {"SONDE_WIRES": os.pathsep.join(wires)}


def _system(system: Any, command: Any) -> Any:
    if env := _add_wires(command, None):
        pairs = (f"{x}={shlex.quote(env[x])}" for x in ("PYTHONPATH", "SONDE_WIRES"))
        command = f"export {' '.join(pairs)}; {os.fsdecode(command)}"
    return system(command)


def _execv(execv: Any, path: Any, argv: Any) -> Any:
    env = _add_wires(argv, None)
    return os.execve(path, argv, env) if env else execv(path, argv)


def _spawn(spawn: Any, path: Any, argv: Any, env: Any, **kwargs: Any) -> Any:
    pid = spawn(path, argv, _add_wires(argv, env), **kwargs)
    _note_child(pid)
    return pid


def _fork_noted(fork: Any) -> Any:
    _note_child(pid := fork())
    return pid


def _popen(execute: Any, popen: Any, command: Any, *args: Any) -> None:
    if not isinstance(command, str | bytes | os.PathLike):
        command = list(command)
    execute(popen, command, *args[:5], _add_wires(command, args[5]), *args[6:])
    _note_child(popen.pid)


def _start(start: Any, process: Any) -> None:
    """A fork server may be older than the wires, so they go with the object."""
    with ExitStack() as undo:
        if wires := _find_wires():
            own = vars(process).get("run")
            work = own or functools.partial(type(process).run, process)
            run = functools.partial(_run_work, wires, work)
            undo.enter_context(replaced(process, "run", run))
        start(process)
    _note_child(process.pid)


def _submit(submit: Any, pool: Any, /, *args: Any, **kwargs: Any) -> Any:
    """A pool may be older than the wires, so they go with the work."""
    has_threads = any(x.__name__ == "ThreadPool" for x in type(pool).__mro__)
    if not has_threads and (args or "func" in kwargs) and (wires := _find_wires()):
        work, *rest = args or [kwargs.pop("func")]
        args = functools.partial(_run_work, wires, work), *rest
        for wire in wires:
            pools.get(wire, WeakSet()).add(pool)
    return submit(pool, *args, **kwargs)


_POOL = dict.fromkeys(["apply_async", "_map_async", "imap", "imap_unordered"], _submit)
_OS = dict.fromkeys(["execve", "posix_spawn", "posix_spawnp"], _spawn)
#: A module, a class of it or "", and what goes around the functions of that.
_WRAPPERS: list[tuple[str, str, Mapping[str, Any]]] = [
    ("os", "", _OS | {"system": _system, "execv": _execv, "fork": _fork_noted}),
    ("subprocess", "Popen", {"_execute_child": _popen}),
    ("multiprocessing.process", "BaseProcess", {"start": _start}),
    ("multiprocessing.pool", "Pool", _POOL),
    # Hugging Face's datasets use this copy of the standard package.
    ("multiprocess.process", "BaseProcess", {"start": _start}),
    ("multiprocess.pool", "Pool", _POOL),
    ("concurrent.futures.process", "ProcessPoolExecutor", {"submit": _submit}),
    ("joblib.externals.loky", "ProcessPoolExecutor", {"submit": _submit}),
]


def _wrap(original: Any, around: Any) -> Any:
    return functools.wraps(original)(lambda *a, **k: around(original, *a, **k))


def _install(undo: ExitStack) -> None:
    def patch(module: str, kind: str, wrappers: Mapping[str, Any]) -> None:
        owner = getattr(sys.modules[module], kind) if kind else sys.modules[module]
        for name, around in wrappers.items():
            wrapped = _wrap(getattr(owner, name), around)
            later.enter_context(replaced(owner, name, wrapped))

    system = os.system
    # `undo` has handed its entries on by the time of a later import.
    later = undo.enter_context(ExitStack())
    for row in _WRAPPERS:
        undo.enter_context(when_imported(row[0], functools.partial(patch, *row)))
    undo.enter_context(rebound("system", system, os.system, ("os", "posix")))


patches = SharedPatches(_install)
