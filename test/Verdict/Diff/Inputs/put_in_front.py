"""Puts one op in front of a trace, and shifts its names and source lines.

Usage: put_in_front.py TRACE VARIABLE
"""

import re
import sys
from pathlib import Path

text, name = Path(sys.argv[1]).read_text(), sys.argv[2]
start = re.search(r"^def .*\n(  # \w+: \".*\n)+", text, re.MULTILINE).end()
type = re.search(rf'# {name}: (".*")', text)[1]
end = text.index("\n  return ")
body = re.sub(
    r"^  [^#].*|^    +#.*",
    lambda line: re.sub(rf"\b{name}\b(?!=)", "front", line[0]),
    text[start:end],
    flags=re.MULTILINE,
)
text = (
    f"{text[:start]}  front = torch.add({name}, 0)  # front: {type}\n{body}{text[end:]}"
)
text = re.sub(r"\bt(\d+)\b", lambda match: f"t{int(match[1]) + 1}", text)
print(re.sub(r"\.py:(\d+):", lambda match: f".py:{int(match[1]) + 3}:", text))
