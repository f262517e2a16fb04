"""`sonde watch`, which runs a Python script under a watch."""

import argparse
import re
import sys
import threading
from contextlib import AbstractContextManager, nullcontext, suppress

from ._judge import Judge
from ._patching import replaced
from ._scripts import (
    CLEAN,
    FINDING,
    NOT_JUDGED,
    abandon_threads,
    check_script_flags,
    output_to_errors,
    run_to_end,
    split_arguments,
)
from ._site import NanError
from ._tools import ToolError
from ._watch import Watch


class _Steps:
    """A list such as `0,5-9,100-/100`."""

    def __init__(self, text: str) -> None:
        self._ranges = []
        for part in text.split(","):
            match = re.fullmatch(r"(\d+)(-(\d*))?(?:/([1-9]\d*))?", part.strip())
            if not match:
                raise argparse.ArgumentTypeError(
                    "expected steps such as 0,5-9,100-/100"
                )
            last = (match[3] or sys.maxsize - 1) if match[2] else match[1]
            self._ranges.append(range(int(match[1]), int(last) + 1, int(match[4] or 1)))

    def __contains__(self, step: object) -> bool:
        return any(step in steps for steps in self._ranges)


def _parse(words: list[str]) -> tuple[argparse.Namespace, list[str]]:
    """Returns the flags, and the script's own arguments."""
    parser = argparse.ArgumentParser(
        "sonde watch",
        usage="sonde watch [FLAG]... (SCRIPT | -m MODULE) [-- ARGUMENT...]",
        description="Runs a Python script, and names the op behind a NaN.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("script", nargs="?", help="the script")
    add("-m", dest="module", help="a module to run in its place")
    add("-o", dest="run", default="sonde-run", help="the run folder (sonde-run)")
    add("--probe", action="append", help="a list of nan, stats and dump (nan)")
    add("--select", action="append", help="modules or ops for stats and dump (all)")
    add("--steps", type=_Steps, help="their steps, as in 0,5-9,100-/100 (all)")
    add("--level", help="1 goes on after a NaN, and 2 stops the script (1)")
    add("--format", choices=("text", "json"), default="text", help="of the report")
    add("--max-hits", help="how many hits of a probe are stored (100)")
    add("--dump-hits", help="which hits of a probe are dumped (all)")
    add("--dump-bytes", help="how much is dumped at most (1G)")
    words, arguments = split_arguments(words)
    flags, unknown = parser.parse_known_args(words)
    if unknown:
        parser.error(f"{unknown[0]} is unknown; put the script's arguments after --")
    check_script_flags(parser, flags)
    return flags, arguments


def _warn_briefly(error: NanError) -> None:
    """The report comes only when the script ends, which may be hours later."""
    print(f"warning: a finding: {error.site}; the script goes on", file=sys.stderr)


def _noting_failed_threads(judge: Judge) -> AbstractContextManager[None]:
    show = threading.excepthook

    def note(failure: threading.ExceptHookArgs) -> None:
        if not issubclass(failure.exc_type, NanError | SystemExit):
            judge.gaps.add("the rest of a thread, which failed")
            show(failure)

    return replaced(threading, "excepthook", note)


def _watch_script(flags: argparse.Namespace, arguments: list[str]) -> int:
    watch = Watch(
        probes=flags.probe or ["nan"],
        select=flags.select or (),
        steps=flags.steps,
        run=flags.run,
        level=flags.level,
        max_hits=flags.max_hits,
        dump_hits=flags.dump_hits,
        dump_bytes=flags.dump_bytes,
    )
    redirection = output_to_errors() if flags.format == "json" else nullcontext()
    with redirection, suppress(NanError), watch:
        judge = watch._judge
        if judge is None:
            raise ValueError("level 0 watches nothing")
        judge.warn, judge.lasts_to_the_end = _warn_briefly, True
        with _noting_failed_threads(judge):
            ending = run_to_end(flags, arguments, NanError)
        if ending and not (isinstance(ending, NanError) and judge.has_finding):
            judge.gaps.add("the rest of the script, which ended early")

    assert judge is not None
    sys.__stdout__.write(judge.store.report(f"--format={flags.format}"))  # type: ignore[union-attr]
    if judge.has_finding:
        return FINDING
    return NOT_JUDGED if judge.unmatched or judge.gaps else CLEAN


def watch_script(words: list[str]) -> int:
    """Returns the exit status."""
    flags, arguments = _parse(words)
    try:
        status = _watch_script(flags, arguments)
    except (ToolError, OSError, ValueError) as error:
        print(f"error: {error}", file=sys.stderr)
        status = NOT_JUDGED
    abandon_threads(status)
    return status
