"""Follows a page as its reader would, and checks what it says that commands print.

Usage: commands.py PAGE [SKIP]. Blocks that match the pattern SKIP are left out.

A block of `sh` has to succeed. One of `console` shows commands and their output, in
which `...` stands for any text. One of `diff` edits a file. Any other is saved as a
file if its first line is a comment that names one.
"""

import re
import subprocess
import sys
from pathlib import Path

FOUND_SOMETHING = 1


def run(command):
    # The tests' path has the tools of the MLIR that Sonde is built with.
    command = re.sub(r"\b(mlir-\w+)-22", r"\1", command)
    return subprocess.run(
        ["bash", "-eo", "pipefail", "-c", command],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def check_script(script):
    done = run(script)
    assert done.returncode == 0, f"{script}\n{done.stdout}"


def check_session(session):
    for step in re.split(r"(?m)^\$ (?!echo \$\?)", session)[1:]:
        step, _, status = step.partition("$ echo $?\n")
        command, *shown = step.splitlines()
        done = run(command)
        failure = f"{command}\n{done.stdout}status {done.returncode}"
        statuses = [int(status)] if status else [0, FOUND_SOMETHING]
        assert done.returncode in statuses, failure
        pattern = ".*".join(map(re.escape, "\n".join(shown).split("...")))
        pattern = re.sub(r"\d[\d.\\]* (m?s)\b", r"\\S+ \1", pattern)
        assert re.search(pattern, done.stdout, re.S), failure


def apply_edits(diff):
    title, _, edits = diff.partition("\n")
    file = Path(title.removeprefix("--- "))
    text = file.read_text()
    for edit in re.findall(r"(?m)((?:^-.*\n)+)((?:^\+.*\n)*)", edits):
        old, new = (re.sub(r"(?m)^.", "", lines) for lines in edit)
        assert text.count(old) == 1, f"{file} should have these lines once:\n{old}"
        text = text.replace(old, new)
    file.write_text(text)


def main(page, skip="(?!)"):
    actions = {"sh": check_script, "console": check_session, "diff": apply_edits}
    has_acted = False
    for language, block in re.findall(
        r"(?s)```(\w+)\n(.*?)```", Path(page).read_text()
    ):
        if re.search(skip, block):
            continue
        if language in actions:
            actions[language](block)
            has_acted = True
        elif named := re.match(r"(?:#|//) ([\w/-]+\.\w+)\n", block):
            Path(named[1]).write_text(block)
    assert has_acted


main(*sys.argv[1:])
