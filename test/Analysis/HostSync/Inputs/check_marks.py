"""Checks that `sonde check` finds each line marked `SYNC <kind>`, and no other.

A mark may go on with `in a loop`; with --loops it must, if the sync is in one.
Any other argument that starts with `-` goes to `sonde check`.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

files = [arg for arg in sys.argv[1:] if not arg.startswith("-")]
flags = [arg for arg in sys.argv[1:] if arg.startswith("-") and arg != "--loops"]
loops = "--loops" in sys.argv
assert files

expected = sorted(
    (file, number, mark[1], bool(mark[2]))
    for file in files
    for number, line in enumerate(Path(file).read_text().splitlines(), 1)
    if (mark := re.search(r"SYNC ([\w-]+)( in a loop)?$", line))
)
report = json.loads(
    subprocess.check_output(["sonde", "check", "--format=json", *flags, *files])
)
found = sorted(
    (sync["file"], sync["line"], sync["kind"], loops and sync["in_loop"])
    for sync in report["syncs"]
)
for sync in sorted(set(expected) ^ set(found)):
    print("missed:" if sync in expected else "false alarm:", *sync)
assert found == expected
