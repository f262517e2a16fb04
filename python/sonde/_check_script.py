"""`sonde check --script`, which runs a Python script on a simulated GPU."""

import argparse
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

from ._check import list_flags
from ._recording import EnoughSteps, Record, record
from ._scripts import (
    NOT_JUDGED,
    abandon_threads,
    check_script_flags,
    output_to_errors,
    run_to_end,
    split_arguments,
)
from ._tools import find_tool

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


def _record_script(flags: argparse.Namespace, arguments: list[str]) -> Record:
    with record(is_script=True, max_steps=flags.steps) as found:
        ending = run_to_end(flags, arguments, EnoughSteps)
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
    abandon_threads(status)
    return status
