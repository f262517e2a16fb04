#!/usr/bin/env bash
# On a machine with a GPU, PyTorch and Sonde's wheel: compares the labelled programs
# with what the GPU does, and times sonde.watch. $PYTHON names the interpreter.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
python=${PYTHON:-python3}

"$python" -c 'import sys, torch; torch.cuda.is_available() or sys.exit("no GPU is at hand")'
status=0
"$python" "$root/test/Python/Inputs/cuda/compare.py" || status=$?
"$python" "$root/benchmarks/watching.py" --device cuda
exit "$status"
