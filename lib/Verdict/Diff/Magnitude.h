//===- Magnitude.h - How large a value's elements are -----------*- C++ -*-===//

#ifndef SONDE_VERDICT_DIFF_MAGNITUDE_H
#define SONDE_VERDICT_DIFF_MAGNITUDE_H

#include "Verdict/Diff/Dump.h"

#include <cmath>

namespace sonde::diff {

/// Rounding leaves an error of about one size in all elements, whatever their
/// own. A mask is the exception: its elements are alike and far above the rest,
/// and they say nothing of those.
struct Magnitude {
  static Magnitude measure(const Dump &dump);
  /// It cannot tell a mask from the rest.
  static Magnitude estimate(const record::Summary &summary);

  bool hasFar() const { return std::isfinite(farFrom); }
  /// Returns the size that the error of `number` is measured in.
  double getUnit(double number) const {
    double size = std::abs(number);
    return size >= farFrom && std::isfinite(size) ? size : typical;
  }
  double getCrest() const { return typical > 0 ? largest / typical : 1; }

  /// The root mean square and the largest of the elements that are not far.
  double typical = 0, largest = 0;
  /// The least that is not zero.
  double least = 0;
  double farFrom = INFINITY;
  /// Whether all that are not zero are alike, as in a mask before it is added.
  bool isLevel = false;
};

} // namespace sonde::diff

#endif // SONDE_VERDICT_DIFF_MAGNITUDE_H
