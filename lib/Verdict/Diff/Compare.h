//===- Compare.h - Measures how far apart two values are --------*- C++ -*-===//

#ifndef SONDE_VERDICT_DIFF_COMPARE_H
#define SONDE_VERDICT_DIFF_COMPARE_H

#include "Verdict/Diff/Magnitude.h"
#include "Verdict/Diff/Tolerance.h"

namespace sonde::diff {

/// How far a value is from another, in units that do not depend on their size.
struct Deviation {
  /// The root mean square and the largest of the elements' errors, each over
  /// the value's typical magnitude. For integers, each unequal element has 1.
  double overall = 0, peak = 0;
  /// The largest error of an element over that element.
  double relative = 0;
};

struct Comparison {
  enum Outcome : uint8_t {
    /// The runs do not hold enough to compare.
    Unknown,
    Identical,
    /// Within what is allowed.
    Close,
    /// The bytes differ, but the statistics are within what is allowed.
    Undecided,
    Different,
  };
  enum Basis : uint8_t { Elements, Statistics, Shapes };

  /// In `f32`, chance puts far fewer elements so near zero.
  bool hasManyLost() const { return lostShare > 1e-3; }

  Outcome outcome = Unknown;
  Basis basis = Elements;
  /// It is infinite where only one side is NaN or infinite. Statistics give
  /// only the least that it can be.
  Deviation error;
  /// The largest error of an element, or else of a statistic.
  double absolute = 0;
  /// How many elements are out of tolerance.
  int64_t count = 0;
  /// The worst of them, or else the name of the worst statistic.
  int64_t position = 0;
  std::vector<int64_t> index;
  const char *statistic = "";
  double first = 0, second = 0;
  /// The share of the elements that have no digit left, and the last of them.
  double lostShare = 0;
  int64_t lostPosition = 0;
};

/// One side of a comparison.
struct Compared {
  const record::Observation &seen;
  /// Null if only statistics were kept.
  const Dump *dump = nullptr;
  Layout layout = {};
};

bool haveSameHash(const record::Observation &first,
                  const record::Observation &second);
/// Sizes of 1 do not count.
bool haveSameSizes(const record::Observation &first,
                   const record::Observation &second);

/// Measures the error of `second` in units of `size`. The outcome is
/// `Different` if an element or a statistic is out of `tolerance`.
Comparison compare(const Compared &first, const Compared &second,
                   const Magnitude &size, Tolerance tolerance);

/// For two values of which nothing is known but their types.
Comparison compareAlone(const Compared &first, const Compared &second,
                        ToleranceRules &rules);

/// Works out the statistics of a dump.
record::Summary summarize(const Dump &dump, const record::Observation &seen);

} // namespace sonde::diff

#endif // SONDE_VERDICT_DIFF_COMPARE_H
