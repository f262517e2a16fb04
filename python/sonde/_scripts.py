"""Runs a Python script as the interpreter would."""

import argparse
import os
import runpy
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

CLEAN, FINDING, NOT_JUDGED = 0, 1, 2


def split_arguments(words: list[str]) -> tuple[list[str], list[str]]:
    """Returns the flags, and the script's own arguments."""
    end = words.index("--") if "--" in words else len(words)
    return words[:end], words[end + 1 :]


def check_script_flags(
    parser: argparse.ArgumentParser, flags: argparse.Namespace
) -> None:
    if (flags.script is None) == (flags.module is None):
        parser.error("give a script, or a module with -m")
    if flags.script is not None and not os.path.exists(flags.script):
        parser.error(f"there is no file '{flags.script}'")


@contextmanager
def output_to_errors() -> Iterator[None]:
    """It holds for the script's C libraries and child processes too."""
    original = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(original, 1)
        os.close(original)


def run_script(
    flags: argparse.Namespace, arguments: list[str], silent: type[BaseException]
) -> BaseException | None:
    """Returns what ended it early, and prints that unless it is `silent`."""
    sys.argv = [flags.script or flags.module, *arguments]
    try:
        if flags.module:
            sys.path[0] = os.getcwd()
            runpy.run_module(flags.module, run_name="__main__", alter_sys=True)
        else:
            sys.path[0] = os.path.dirname(os.path.realpath(flags.script))
            runpy.run_path(flags.script, run_name="__main__")
    except SystemExit as ending:
        if isinstance(ending.code, str):
            print(ending.code, file=sys.stderr)
        return ending if ending.code else None
    except silent as ending:
        return ending
    except (Exception, KeyboardInterrupt) as error:
        traceback.print_exc()
        return error
    return None
