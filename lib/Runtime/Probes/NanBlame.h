//===- NanBlame.h - Finds the op that made the first NaN --------*- C++ -*-===//
//
// A healthy hit scans its op's outputs and nothing else. Only the first NaN of
// a run is looked into.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_RUNTIME_PROBES_NANBLAME_H
#define SONDE_RUNTIME_PROBES_NANBLAME_H

#include "Runtime/Probes/Infinities.h"

namespace sonde::runtime {

/// It is thread-safe.
class NanBlame {
public:
  /// Returns the run's first NaN, if this hit is the one that shows it.
  std::optional<record::FirstNan> observe(const SondeHit &hit);

private:
  record::FirstNan blame(const SondeHit &hit, size_t value);

  std::atomic<bool> isFound = false;
  std::atomic<uint64_t> numWrites = 0;
  InfinityTracker infinities;
};

} // namespace sonde::runtime

#endif // SONDE_RUNTIME_PROBES_NANBLAME_H
