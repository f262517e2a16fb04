//===- Trail.h - Where the specials of a value were made --------*- C++ -*-===//

#ifndef SONDE_VERDICT_BLAME_TRAIL_H
#define SONDE_VERDICT_BLAME_TRAIL_H

#include "Verdict/Blame/Sighting.h"

#include <memory>

namespace sonde::blame {

struct Origin {
  record::Site site;
  /// For a NaN, where the infinity was made that turned into it.
  std::shared_ptr<const Origin> cause;
  /// Whether a mask, a constant or an input put an infinity there.
  bool isPlaced = false;
  /// Origins count up as they are found. The time is in nanoseconds since 1970.
  uint64_t order = 0;
  int64_t time = 0;
  Operands operands;
};
using OriginRef = std::shared_ptr<const Origin>;

/// Returns the one that is more to blame: an accident, and then the earlier.
/// Either may be null.
OriginRef pickOrigin(const OriginRef &lhs, const OriginRef &rhs);

/// The origins of the NaNs, or of the infinities, in one value.
struct Trail {
  struct Mark {
    Place place;
    OriginRef origin;
  };

  static Trail fromMarks(std::vector<Mark> marks);

  /// Returns the trail of a copy or a view, whose specials are at `places`.
  Trail follow(const std::vector<Place> &places) const;

  /// Returns null if the element at `offset` is known to be ordinary.
  OriginRef findAt(int64_t offset) const;

  /// The one that is most to blame, or null if none is known.
  OriginRef origin;
  /// Each special in order, or none if `origin` stands for all.
  std::vector<Mark> marks;
};

} // namespace sonde::blame

#endif // SONDE_VERDICT_BLAME_TRAIL_H
