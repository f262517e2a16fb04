"""Prints parts of the JSON on standard input, such as `first_nan.cause.op`."""

import json
import sys

document = json.load(sys.stdin)
for path in sys.argv[1:]:
    part = document
    for key in path.split("."):
        part = part[int(key) if isinstance(part, list) else key]
    print(f"{path}: {json.dumps(part, sort_keys=True)}")
