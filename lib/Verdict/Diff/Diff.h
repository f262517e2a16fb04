//===- Diff.h - Where two runs differ, and why ------------------*- C++ -*-===//

#ifndef SONDE_VERDICT_DIFF_DIFF_H
#define SONDE_VERDICT_DIFF_DIFF_H

#include "Verdict/Diff/Compare.h"
#include "Verdict/Diff/LineUp.h"

namespace sonde::diff {

/// Where the error of a value that differs comes from.
enum class Origin : uint8_t {
  /// The op's operands agree.
  Own,
  /// They differ, and so do the op's constants, order of operands or precision.
  Changed,
  /// An operand comes from an op that only one of the runs has.
  Unpaired,
  /// They differ, but much less than the result does.
  Amplified,
  Inherited,
  /// The runs do not show the operands.
  Unknown,
};

struct Pair {
  bool differs() const { return comparison.outcome == Comparison::Different; }
  bool addsError() const { return differs() && origin <= Origin::Unpaired; }

  std::array<NodeId, 2> nodes;
  Comparison comparison;
  Origin origin = Origin::Unknown;
  /// The largest overall error among the operands.
  double inherited = 0;
  /// The op in the second run at which most of that error began.
  NodeId source = kNoNode;
  /// For `Origin::Unpaired`, that op and its run.
  NodeId stranger = kNoNode;
  unsigned strangerSide = 0;
};

struct Diff {
  record::Status compute(const std::filesystem::path &first,
                         const std::filesystem::path &second,
                         ToleranceRules rules);

  /// Returns the first pair that differs, or null.
  const Pair *findFirst() const;
  size_t count(Comparison::Outcome outcome) const;

  Graphs graphs;
  /// In the order of the second run.
  std::vector<Pair> pairs;
  Candidates unpaired;
  /// If the runs are at different precisions, the type that they are held to.
  const record::ElementType *sharedPrecision = nullptr;
};

} // namespace sonde::diff

#endif // SONDE_VERDICT_DIFF_DIFF_H
