"""Prints a page's code blocks. Usage: blocks.py PAGE LANGUAGE"""

import re
import sys
from pathlib import Path

page, language = sys.argv[1:]
blocks = re.findall(rf"```{language}\n(.*?)```", Path(page).read_text(), re.S)
print(*blocks, sep="", end="")
sys.exit(not blocks)
