#!/bin/sh
# A runner for `sonde bisect --run`, for a program whose entry only prints.
program=$1
entry=$2
libraries=$(dirname "$(readlink -f "$(command -v mlir-runner)")")/../lib

lowered=$(mlir-opt "$program" --lower-affine --convert-elementwise-to-linalg \
  --one-shot-bufferize=bufferize-function-boundaries --convert-linalg-to-loops \
  --convert-vector-to-scf --expand-strided-metadata --lower-affine \
  --convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts) || exit 125
printf '%s\n' "$lowered" | mlir-runner -e "$entry" --entry-point-result=void \
  --shared-libs="$libraries/libmlir_c_runner_utils.so,$libraries/libmlir_runner_utils.so"
