"""Prints the arrays of a run folder, as NumPy loads them."""

import json
import sys
from pathlib import Path

import numpy as np

folder = Path(sys.argv[1])
for entry in json.loads((folder / "run.json").read_text())["arrays"]:
    array = np.load(folder / entry["file"])
    if array.dtype.kind == "f":
        array = array.astype(float).round(4)
    print(f"{entry['name']}: {entry['dtype']} {array.tolist()}")
