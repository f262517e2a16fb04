#!/usr/bin/env bash
# Installs missing packages, builds, and runs the tests. Arguments go to lit,
# as in `utils/test.sh --filter Thunder`.
set -euo pipefail
# shellcheck source=utils/setup.sh
source "$(dirname "$0")/setup.sh"
build_sonde all
install_packages chromium dpkg-dev file git openmpi-bin python3-jsonschema python3-numpy
install_python_packages schema --no-deps ||
  echo "Cannot fetch the SARIF schema, so the test that needs it is skipped" >&2
install_python_packages accelerators ||
  echo "Cannot fetch IREE and ptxas, so the tests that need them are skipped" >&2
install_pytorch ||
  echo "Cannot fetch PyTorch, so the Python tests are skipped" >&2

status=0
rm -f "$build/test/results.json"
/usr/lib/llvm-22/bin/lit -sv -o "$build/test/results.json" "$@" \
  "$build/test/sonde-opt" "$build/test/plugin" || status=$?
/usr/bin/python3 - "$build/test/results.json" <<'PYTHON'
import json, sys

codes = [test["code"] for test in json.load(open(sys.argv[1]))["tests"]]
passed, skipped = codes.count("PASS"), codes.count("UNSUPPORTED")
failed = len(codes) - passed - skipped - codes.count("EXCLUDED")
if skipped:
    print(f"{skipped} skipped for want of a tool")
print(f"{passed} passed, {failed} failed")
PYTHON
exit "$status"
