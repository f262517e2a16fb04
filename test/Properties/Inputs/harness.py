"""Checks a property on batches of generated programs, and reports what breaks it."""

import argparse
import difflib
import shlex
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

OPT = ["sonde-opt", "--allow-unregistered-dialect", "--mlir-print-debuginfo"]


@dataclass
class Property:
    # Makes one program from its seed.
    generate: Callable
    # Takes a batch of programs. Raises a Violation, or returns counts of what it saw.
    check: Callable
    # The programs in a batch. By default one batch is checked.
    count: int
    # The counts for each program below which a sample is too poor to show anything.
    at_least: dict


class Violation(Exception):
    pass


def run(*command, text="", statuses=(0,)):
    command = list(map(str, command))
    done = subprocess.run(
        command, input=text, capture_output=True, encoding="utf-8", check=False
    )
    if done.returncode not in statuses:
        errors = done.stderr[max(done.stderr.find("error:") - 200, 0) :][:3000]
        raise Violation(f"status {done.returncode}: {shlex.join(command)}\n{errors}")
    return done.stdout


def opt(text, *passes, flags=()):
    pipeline = f"builtin.module({','.join(passes)})"
    return run(*OPT, *flags, "--verify-each", "-p", pipeline, text=text)


def import_thunder(text):
    return run("sonde-translate", "--import-thunder", text=text)


def join(programs):
    return "\n".join(map(str, programs))


def expect_same(expected, actual, message):
    if expected != actual:
        lines = difflib.unified_diff(
            expected.splitlines(), actual.splitlines(), lineterm=""
        )
        raise Violation("\n".join([message, *list(lines)[:40]]))


def report(name, seeds, programs, violation):
    print(join(programs), violation, sep="\n", flush=True)
    sys.exit(f"FAILED: rerun with --only {name} --seed {seeds[0]} --count {len(seeds)}")


def check_batch(name, property, seeds):
    programs = [property.generate(seed) for seed in seeds]
    try:
        return property.check(programs)
    except Violation as of_batch:
        for seed, program in zip(seeds, programs, strict=True):
            try:
                property.check([program])
            except Violation as alone:
                report(name, [seed], [program], alone)
        report(name, seeds, programs, of_batch)


def check_property(name, property, seeds):
    seen = Counter()
    for first in range(0, len(seeds), property.count):
        seen.update(check_batch(name, property, seeds[first : first + property.count]))
    print(
        f"{name}: {len(seeds)} programs",
        *(f"{n} {x}" for x, n in seen.items()),
        sep=", ",
    )
    for what, least in property.at_least.items():
        if len(seeds) >= property.count and seen[what] < least * len(seeds):
            sys.exit(f"FAILED: too few {what}")


def main(**properties):
    parser = argparse.ArgumentParser(description=sys.modules["__main__"].__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the first program")
    parser.add_argument("--count", type=int, help="how many programs to check")
    parser.add_argument("--only", choices=properties, help="the one part to check")
    options = parser.parse_args()
    for name, property in properties.items():
        if options.only in (None, name):
            count = options.count or property.count
            check_property(name, property, range(options.seed, options.seed + count))
