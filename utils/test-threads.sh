#!/usr/bin/env bash
# Runs the test of threads with a runtime that is built for TSan, in build-tsan/.
set -euo pipefail
# shellcheck source=utils/setup.sh
source "$(dirname "$0")/setup.sh"
build_sonde sonde sonde_test_callbacks
tests=$build/test/sonde-opt

use_sanitizers build-tsan '-fsanitize=thread -shared-libsan'
build_sonde sonde_runtime
tsan=$(clang-22 -print-file-name=libclang_rt.tsan-x86_64.so)
/usr/lib/llvm-22/bin/lit -sv --param "tsan=$tsan:$build/lib/libsonde_runtime.so" \
  "$tests/Runtime/threads.mlir"
