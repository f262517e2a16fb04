#!/usr/bin/env bash
# Builds and tests with MLIR 21 from conda-forge, in build-21/. It needs
# micromamba, and utils/test.sh to have run. Arguments go to lit.
set -euo pipefail
cd "$(dirname "$0")/.."
mlir=$PWD/build/mlir-21

[[ -d $mlir ]] ||
  micromamba create --yes --quiet --prefix "$mlir" --channel conda-forge mlir=21
[[ -f build-21/CMakeCache.txt ]] ||
  cmake -S . -B build-21 -G Ninja -DSONDE_ASSERTIONS=ON \
    -DMLIR_DIR="$mlir/lib/cmake/mlir"
ln -sfn ../build/venv ../build/pytorch build-21
cmake --build build-21 --parallel "$(nproc)"
/usr/lib/llvm-22/bin/lit -sv "$@" build-21/test/sonde-opt build-21/test/plugin
