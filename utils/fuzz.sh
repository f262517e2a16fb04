#!/usr/bin/env bash
# Fuzzes the parsers and the C API of runs under ASan and UBSan, in build-fuzz/.
# Usage: fuzz.sh [SECONDS [TARGET...]]. By default, each runs for ten minutes.
set -euo pipefail
# shellcheck source=utils/setup.sh
source "$(dirname "$0")/setup.sh"
seconds=${1:-600}
targets=("${@:2}")
((${#targets[@]})) || targets=(arrays calls rules runs tables thunder)

use_sanitizers build-fuzz -fsanitize=address,undefined,fuzzer-no-link -DSONDE_LIBFUZZER=ON
build_sonde "${targets[@]/#/sonde-fuzz-}"
install_packages python3-numpy
/usr/bin/python3 "$root/test/Fuzz/Inputs/seeds.py" "$build/corpus"

# MLIR's library is not instrumented, and undoes no poisoning by its headers.
export ASAN_OPTIONS=allow_user_poisoning=0:detect_container_overflow=0
export UBSAN_OPTIONS=print_stacktrace=1
for target in "${targets[@]}"; do
  "$build/bin/sonde-fuzz-$target" "$build/corpus/$target" -max_total_time="$seconds" \
    -timeout=20 -print_final_stats=1 -artifact_prefix="$build/$target-"
done
