"""Saves a case's arrays in the order of a lowered trace's arguments.

Usage: order.py PROGRAM.mlir INPUTS.npz ORDERED.npz
"""

import re
import sys
from pathlib import Path

import numpy as np

program, given, ordered = sys.argv[1:]
arrays = np.load(given)
arguments = re.search(r"func.func @\w+\((.*?)\) ->", Path(program).read_text())[1]
names = re.findall(r'sonde.name = "(\w+)"(?:, sonde.role = "(\w+)")?', arguments)
np.savez(ordered, *(arrays[role or f"arg_{name}"] for name, role in names))
