"""Prints the PTX of the `gpu.binary` on standard input."""

import re
import sys

text = re.search(r'assembly = "([^"]*)"', sys.stdin.read())[1]
print(re.sub(r"\\(..)", lambda code: chr(int(code[1], 16)), text).rstrip("\0"))
