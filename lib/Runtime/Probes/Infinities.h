//===- Infinities.h - Follows infinities to their origins -------*- C++ -*-===//
//
// A probe whose op gives an infinity remembers which op made it: this one, or
// the one that the operand's source remembers. It keeps one origin for each
// sign, and prefers an accident to an infinity that was put there, as by a
// mask.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_RUNTIME_PROBES_INFINITIES_H
#define SONDE_RUNTIME_PROBES_INFINITIES_H

#include "Runtime/Probes/Specials.h"

namespace sonde::runtime {

/// It is thread-safe.
class InfinityTracker {
public:
  /// Remembers where the infinities in one of the op's outputs came from.
  void add(const SondeHit &hit, size_t output, Specials specials);

  /// Returns where the infinity was made that the element of `effect` follows
  /// from.
  std::optional<record::Site> findCause(const SondeHit &hit,
                                        const record::Site &effect);

private:
  std::mutex mutex;
  uint64_t numAdded = 0;
};

} // namespace sonde::runtime

#endif // SONDE_RUNTIME_PROBES_INFINITIES_H
