//===- Scans.h - The loops that read every element --------------*- C++ -*-===//
//
// Each takes contiguous elements, and uses the widest vectors of the processor.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_RECORD_SCANS_SCANS_H
#define SONDE_RECORD_SCANS_SCANS_H

#include <cstddef>
#include <cstdint>

namespace sonde::scans {

/// The greatest bit patterns, read as signed and as unsigned integers. Among
/// floats these are the greatest magnitudes of either sign, NaNs included.
struct GreatestBits {
  int64_t asSigned;
  uint64_t asUnsigned;
};

/// `bytes` is 2, 4 or 8.
GreatestBits findGreatestBits(const void *elements, size_t count, size_t bytes);

struct Moments {
  /// Adds the numbers that `other` describes.
  void merge(const Moments &other);

  int64_t finite = 0, nans = 0, infinities = 0, zeros = 0;
  double min = 0, max = 0, mean = 0;
  /// The sum of the squared distances from the mean, which a `double` may not
  /// have the range for.
  long double squares = 0;
};

/// As many elements as fit in the first cache, for a second look.
inline constexpr size_t kBlockSize = 2048;

void addMoments(const double *elements, size_t count, Moments &moments);
void addMoments(const float *elements, size_t count, Moments &moments);

} // namespace sonde::scans

#endif // SONDE_RECORD_SCANS_SCANS_H
