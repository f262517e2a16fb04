#!/usr/bin/env bash
# Takes a real Thunder forward and backward through the three passes in stock
# mlir-opt, runs them as a training step, and prints the trace with what each
# probe saw. Installs missing packages and builds first.
set -euo pipefail
# shellcheck source=utils/setup.sh
source "$(dirname "$0")/setup.sh"
build_sonde sonde sonde-opt sonde-translate SondePlugin sonde_describe

opt() {
  mlir-opt-22 --load-dialect-plugin="$build/lib/SondePlugin.so" \
    --mlir-print-debuginfo -p "builtin.module($1)" "${@:2}"
}

mkdir -p "$build/demo"
cd "$root/examples/thunder"
"$build/bin/sonde-translate" --import-thunder step.py.txt |
  opt 'trace-check-host-sync{level=1}, trace-annotate-unpack, trace-insert-debug' \
    -o "$build/demo/step.mlir"

cd "$build/demo"
"$build/bin/sonde" run step.mlir --random-inputs -o run \
  --shared-libs="$build/lib/libsonde_describe.so" >&2
opt 'trace-attach-headers{run=run}' step.mlir |
  "$build/bin/sonde-translate" --export-thunder
