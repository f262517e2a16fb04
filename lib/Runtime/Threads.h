//===- Threads.h - Shares loops out among threads ---------------*- C++ -*-===//

#ifndef SONDE_RUNTIME_THREADS_H
#define SONDE_RUNTIME_THREADS_H

#include <cstdint>
#include <functional>

namespace sonde::runtime {

/// Less work than this, in simple operations, is not worth waking threads for.
inline constexpr int64_t kMinThreadedWork = 1 << 17;

/// Returns how many threads `work` simple operations should be split among.
int64_t countThreadsFor(double work);

/// Returns true once a kernel has been split.
bool areThreadsRunning();

/// Splits [0, `count`) into at most `numParts` ranges, and runs them at once.
void forEachRange(int64_t count, int64_t numParts,
                  const std::function<void(int64_t, int64_t)> &run);

} // namespace sonde::runtime

#endif // SONDE_RUNTIME_THREADS_H
