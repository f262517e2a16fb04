"""The `sonde` command, from the package's own copy of it."""

import os
import sys

from ._check_script import check_script, names_script
from ._tools import find_tool


def main() -> None:
    if sys.argv[1:2] == ["watch"]:
        from ._watch_script import watch_script

        sys.exit(watch_script(sys.argv[2:]))
    if sys.argv[1:2] == ["check"] and names_script(sys.argv[2:]):
        sys.exit(check_script(sys.argv[2:]))
    tool = find_tool()
    # It asks this interpreter to read the dialects of other projects.
    os.environ.setdefault("SONDE_PYTHON", sys.executable)
    os.execv(tool, [tool, *sys.argv[1:]])


if __name__ == "__main__":
    main()
