//===- Leeway.h - How far a pass may move a float ---------------*- C++ -*-===//

#ifndef SONDE_BISECT_RUN_LEEWAY_H
#define SONDE_BISECT_RUN_LEEWAY_H

#include "Record/ElementType.h"

#include <algorithm>

namespace sonde::bisect {

/// It follows from the ops that a value depends on.
struct Leeway {
  enum Kind : uint8_t {
    /// No float arithmetic lies on its way, so no bit may change.
    Exact,
    /// A pass may round it otherwise, but has to keep the sign of a zero.
    Rounded,
    /// A pass may also reorder or approximate what makes it.
    Free,
  };

  /// Takes on the larger of each part. Returns true if that changes anything.
  bool widen(const Leeway &other) {
    Leeway before = *this;
    kind = std::max(kind, other.kind);
    if (other.coarsest && (!coarsest || other.coarsest->format.fractionBits <
                                            coarsest->format.fractionBits))
      coarsest = other.coarsest;
    return kind != before.kind || coarsest != before.coarsest;
  }

  Kind kind = Exact;
  /// The coarsest float type that it has been rounded to, or null.
  const record::ElementType *coarsest = nullptr;
};

/// What is known of the numbers that some op prints.
struct PrintedKind {
  /// Its `coarsest` is null if they are all integers.
  Leeway leeway;
  bool hasIntegers = false;
};

} // namespace sonde::bisect

#endif // SONDE_BISECT_RUN_LEEWAY_H
