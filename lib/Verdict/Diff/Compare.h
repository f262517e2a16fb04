//===- Compare.h - Compares two recorded values -----------------*- C++ -*-===//

#ifndef SONDE_VERDICT_DIFF_COMPARE_H
#define SONDE_VERDICT_DIFF_COMPARE_H

#include "Record/Run.h"
#include "Verdict/Diff/Tolerance.h"

#include <filesystem>

namespace sonde::diff {

struct Comparison {
  enum Outcome : uint8_t {
    /// The runs do not hold enough to compare.
    Unknown,
    Identical,
    /// Within the tolerance.
    Close,
    /// The bytes differ, but the statistics are within the tolerance.
    Undecided,
    Different,
  };
  enum Basis : uint8_t { Elements, Statistics, Shapes };

  Outcome outcome = Unknown;
  Basis basis = Elements;
  /// The largest errors of an element, or else of a statistic. They are
  /// infinite where only one side is NaN or infinite.
  double absolute = 0, relative = 0;
  /// The size of the error, over the size of the first value.
  double overall = 0;
  /// The first value's typical magnitude, if it was needed.
  double scale = 0;
  /// How many elements are out of tolerance.
  int64_t count = 0;
  /// The worst of them, or else the name of the worst statistic.
  std::vector<int64_t> index;
  const char *statistic = "";
  double first = 0, second = 0;
};

/// `seen` names its dump relative to `folder`.
struct StoredValue {
  const std::filesystem::path &folder;
  const record::Observation &seen;
};

/// Reads the dumps a piece at a time, or goes by statistics if one is missing.
/// The scale of a tolerance is at least `minScale`.
record::Status compare(StoredValue first, StoredValue second,
                       Tolerance tolerance, double minScale,
                       Comparison &result);

/// Works out the statistics of a dump.
record::Status addSummary(const std::filesystem::path &folder,
                          record::Observation &seen);

} // namespace sonde::diff

#endif // SONDE_VERDICT_DIFF_COMPARE_H
