//===- NanBlame.h - The `nan` probe -----------------------------*- C++ -*-===//
//
// A healthy hit scans its op's outputs and nothing else. Where they hold an
// infinity, the probe remembers which op made it: this one, or the one that the
// operand's source remembers. Only the first NaN of a run is looked into.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_RUNTIME_PROBES_NANBLAME_H
#define SONDE_RUNTIME_PROBES_NANBLAME_H

#include "Runtime/Probe.h"

namespace sonde::runtime {

/// It is thread-safe.
class NanBlame {
public:
  /// Returns the run's first NaN, if this hit is the one that shows it.
  std::optional<record::FirstNan> observe(const SondeHit &hit);

private:
  record::FirstNan blame(const SondeHit &hit, size_t output);
  void traceInfinities(const SondeHit &hit, size_t output, Specials specials);
  std::optional<record::Site>
  findCause(const SondeHit &hit, const record::Site &effect, bool isNegative);
  std::optional<record::Site> findOrigin(const SondeHit &hit, size_t value,
                                         bool isNegative);

  std::atomic<bool> isFound = false;
  /// Guards the probes' infinities.
  std::mutex mutex;
  uint64_t numInfinities = 0;
};

} // namespace sonde::runtime

#endif // SONDE_RUNTIME_PROBES_NANBLAME_H
