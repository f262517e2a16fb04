#!/usr/bin/env bash
# Runs the formatters in check mode and the linters, over tests too.
set -euo pipefail
# shellcheck source=utils/setup.sh
source "$(dirname "$0")/setup.sh"
build_sonde sonde-generated npu-generated
install_packages clang-format-22 clang-tidy-22 git shellcheck
install_python_packages lint
cd "$root"

files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

files '*.c' '*.cpp' '*.h' | xargs -0 clang-format-22 --dry-run --Werror
files '*.sh' .ci/run | xargs -0 shellcheck
"$build/venv/bin/ruff" format --check
"$build/venv/bin/ruff" check
files '*.py' ':!test' | xargs -0 "$build/venv/bin/mypy"
# The units of the build, most of which hold several sources.
/usr/bin/python3 - "$build/compile_commands.json" <<'PYTHON' |
import json, sys

print(*{unit["file"]: 0 for unit in json.load(open(sys.argv[1]))}, sep="\0", end="")
PYTHON
  xargs -0 -n 1 -P "$(nproc)" clang-tidy-22 -p "$build" --quiet --config-file=.clang-tidy \
    --extra-arg="--warning-suppression-mappings=$root/utils/system-warnings.txt"
