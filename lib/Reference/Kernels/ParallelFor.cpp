//===- ParallelFor.cpp - Shares a loop out among threads ------------------===//

#include "Reference/Kernels/Abi.h"
#include "Runtime/Threads.h"
#include "sonde/Runtime/Runtime.h"

using namespace sonde;

/// The entry point that `kernels::kParallelForSymbol` names.
extern "C" SONDE_API void sonde_parallel_for_v1(kernels::Task task,
                                                void *closure, int64_t steps,
                                                int64_t costOfStep) {
  runtime::forEachRange(
      steps,
      runtime::countThreadsFor(static_cast<double>(steps) *
                               static_cast<double>(costOfStep)),
      [=](int64_t begin, int64_t end) { task(closure, begin, end); });
}
