#!/usr/bin/env bash
# Probes program.mlir, runs it under stock mlir-opt and mlir-runner with the
# callbacks in describe.c, and prints it with the headers that they returned.
#
# Usage: run.sh [BUILD_DIR]
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
lib=$(cd "${1:-$here/../../build}" && pwd)/lib
PATH=$PATH:/usr/lib/llvm-22/bin
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

opt() {
  mlir-opt --load-dialect-plugin="$lib/SondePlugin.so" \
    -p "builtin.module($1)" "${@:2}"
}

cd "$work"
opt 'trace-insert-debug{functions=formula}' "$here/program.mlir" \
  --mlir-print-debuginfo -o probed.mlir

opt 'trace-lower-debug, convert-elementwise-to-linalg,
     one-shot-bufferize{bufferize-function-boundaries}, convert-linalg-to-loops,
     expand-strided-metadata, lower-affine, convert-scf-to-cf, convert-to-llvm,
     reconcile-unrealized-casts' probed.mlir -o lowered.mlir

SONDE_RUN_DIR=run mlir-runner lowered.mlir \
  --shared-libs="$lib/libsonde_runtime.so,$lib/libsonde_describe.so"

opt 'trace-attach-headers{run=run}' probed.mlir
