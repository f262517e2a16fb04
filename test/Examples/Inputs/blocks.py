"""Prints a page's code blocks. Usage: blocks.py PAGE LANGUAGE"""

import re
import sys
from pathlib import Path


def find_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", Path(page).read_text(), re.S)


if __name__ == "__main__":
    blocks = find_blocks(*sys.argv[1:])
    print(*blocks, sep="", end="")
    sys.exit(not blocks)
