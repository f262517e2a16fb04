#!/usr/bin/env bash
# Builds, installs the peers, and prints every figure of docs/performance.md.
# Arguments choose among passes, scale, running, probes, recording, watching,
# watching_jax, blaming, debug_mode, explaining, diffing and diffing_gpt2.
set -euo pipefail
# The tests' build has assertions, which would be timed too.
export SONDE_ASSERTIONS=OFF SONDE_BUILD_DIR=${SONDE_BUILD_DIR:-$PWD/build-benchmarks}
# shellcheck source=utils/setup.sh
source "$(dirname "$0")/../utils/setup.sh"
names=("$@")
((${#names[@]})) || names=(passes scale running probes recording watching watching_jax
  blaming debug_mode explaining diffing diffing_gpt2)

build_sonde all
install_pytorch
install_packages time
for name in "${names[@]}"; do
  printf '\n== %s\n' "$name"
  home=pytorch
  if [[ $name == debug_mode ]]; then
    home=pytorch-2.13
    install_pytorch "$home" 2.13.0
  fi
  PYTHONPATH=$build/python "$build/$home/bin/python" -B "$root/benchmarks/$name.py"
done
