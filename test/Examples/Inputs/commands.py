"""Runs a page's commands, and checks what the page says that they print.

Usage: commands.py PAGE [SKIP]. Blocks that match the pattern SKIP are left out.
"""

import re
import subprocess
import sys

from blocks import find_blocks

FOUND_SOMETHING = 1


def run(command, statuses=(0,)):
    # The tests' path has the tools of the MLIR that Sonde is built with.
    command = re.sub(r"\b(mlir-\w+)-22", r"\1", command)
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", command],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode in statuses, f"{command}\n{done.stdout}"
    return done.stdout


def check_session(command, *shown):
    printed = run(command, (0, FOUND_SOMETHING))
    pattern = ".*".join(map(re.escape, "\n".join(shown).split("...")))
    pattern = re.sub(r"[\d.\\]+ (m?s)\b", r"\\S+ \1", pattern)
    assert re.search(pattern, printed, re.S), f"{command}\n{printed}"


def main(page, skip="(?!)"):
    scripts, sessions = (
        [block for block in find_blocks(page, language) if not re.search(skip, block)]
        for language in ("sh", "console")
    )
    assert scripts or sessions
    for session in sessions:
        for step in re.split(r"(?m)^\$ ", session)[1:]:
            check_session(*step.splitlines())
    for script in scripts:
        run(script)


main(*sys.argv[1:])
