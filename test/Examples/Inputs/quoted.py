"""Checks that each line of the input is in a file. Usage: quoted.py FOLDER"""

import sys
from pathlib import Path

paths = [path for path in Path(sys.argv[1]).rglob("*") if path.is_file()]
known = {line.strip() for path in paths for line in path.read_text().splitlines()}
quoted = sys.stdin.read().splitlines()
assert quoted
for line in quoted:
    assert line.strip() in known, f"no file has the line {line!r}"
