#!/usr/bin/env bash
# Takes a real Thunder forward and backward through the three passes, in stock
# mlir-opt. Installs missing packages and builds first.
set -euo pipefail
# shellcheck source=utils/setup.sh
source "$(dirname "$0")/setup.sh"
build_sonde sonde-translate SondePlugin

cd "$root/examples/thunder"
"$build/bin/sonde-translate" --import-thunder step.py.txt |
  mlir-opt-22 --load-dialect-plugin="$build/lib/SondePlugin.so" \
    --mlir-print-debuginfo -p 'builtin.module(
      trace-check-host-sync{level=1}, trace-annotate-unpack, trace-insert-debug)' |
  "$build/bin/sonde-translate" --export-thunder
