"""`sonde check --script`, which runs a Python script on a simulated GPU."""

import argparse
import atexit
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Any, NoReturn

from ._check import list_flags
from ._patching import replaced
from ._recording import EnoughSteps, Record, record
from ._scripts import (
    NOT_JUDGED,
    check_script_flags,
    output_to_errors,
    run_script,
    split_arguments,
)
from ._tools import ToolError, find_tool

_EMPTY_PROGRAM = "func.func private @nothing()"


def names_script(words: list[str]) -> bool:
    flags = split_arguments(words)[0]
    return any(word.partition("=")[0] in ("--script", "-m") for word in flags)


def _count_steps(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError("expected a number above 0")
    return int(text)


def _parse(words: list[str]) -> tuple[argparse.Namespace, list[str]]:
    """Returns its own flags, and those that the tool takes."""
    parser = argparse.ArgumentParser(
        "sonde check",
        usage="sonde check [FLAG]... (--script SCRIPT | -m MODULE) [-- ARGUMENT...]",
        description="Runs a Python script on a simulated GPU, and reports its syncs.",
        epilog="It takes all the other flags of `sonde check` too.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--script", nargs="?", help="the script")
    add("-m", dest="module", help="a module to run in its place")
    add("--steps", type=_count_steps, help="end it after so many optimizer steps")
    add("--format", default="text", help="text, json, sarif or html")
    flags, others = parser.parse_known_args(words)
    check_script_flags(parser, flags)
    return flags, [*others, f"--format={flags.format}"]


def _has_valid_flags(flags: list[str]) -> bool:
    """A mistake in them should not cost a whole run."""
    # The trial must not write a baseline.
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--write-baseline", "-write-baseline")
    command = [find_tool(), "check", *parser.parse_known_args(flags)[1], "-"]
    done = subprocess.run(
        command, input=_EMPTY_PROGRAM, capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        print(done.stderr, end="", file=sys.stderr)
        print("The script's own arguments go after --", file=sys.stderr)
    return done.returncode == 0


@contextmanager
def _staying_in_process() -> Iterator[None]:
    """A script that ended or replaced its process would take the report with it."""
    process, leave = os.getpid(), os._exit

    def end(status: int) -> NoReturn:
        if threading.current_thread() is threading.main_thread():
            raise SystemExit(status) if status else EnoughSteps
        print("error: a thread ended the script, which was not judged", file=sys.stderr)
        leave(NOT_JUDGED)

    def refuse(program: str, *_: object, **__: object) -> NoReturn:
        raise ToolError(f"the script hands over to '{program}'; check what that runs")

    def choose(own: Callable[..., Any], forked: Callable[..., Any]) -> Any:
        return lambda *a, **k: (own if os.getpid() == process else forked)(*a, **k)

    with ExitStack() as undo:
        for name, own in ("_exit", end), ("execv", refuse), ("execve", refuse):
            undo.enter_context(replaced(os, name, choose(own, getattr(os, name))))
        yield


def _record_script(flags: argparse.Namespace, arguments: list[str]) -> Record:
    with record(is_script=True, max_steps=flags.steps) as found, _staying_in_process():
        ending = run_script(flags, arguments, EnoughSteps)
        if ending is None:
            # The interpreter does this last, and the script's code still runs in it.
            threading._shutdown()  # type: ignore[attr-defined]
            atexit._run_exitfuncs()
    if found.has_gaps:
        return found
    if ending and not isinstance(ending, EnoughSteps):
        found.note_failure(ending)
    elif found.is_empty:
        found.note_gap("the script ran nothing of PyTorch or JAX in this process")
    elif not found.uses_device:
        advice = "give it the arguments that make it use one, after --"
        found.note_gap(f"the script put nothing on a GPU in this process; {advice}")
    return found


def _abandon_threads(status: int) -> None:
    """Those of a script that was cut short may never end, and Python would wait."""
    others = set(threading.enumerate()) - {threading.main_thread()}
    if not all(thread.daemon for thread in others):
        atexit._run_exitfuncs()
        sys.stdout.flush()
        os._exit(status)


def check_script(words: list[str]) -> int:
    """Returns the exit status."""
    words, arguments = split_arguments(words)
    flags, tool_flags = _parse(words)
    if not _has_valid_flags(tool_flags):
        return NOT_JUDGED
    # The script may change its folder, and the paths in the flags start from this one.
    folder = Path.cwd()
    with nullcontext() if flags.format == "text" else output_to_errors():
        found = _record_script(flags, arguments)
    sys.stdout.flush()
    command = [find_tool(), "check", *tool_flags, *list_flags(found), "-"]
    program = found.print().encode()
    status = subprocess.run(command, input=program, cwd=folder, check=False).returncode
    _abandon_threads(status)
    return status
