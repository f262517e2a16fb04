//===- Diff.h - Where two runs differ, and why ------------------*- C++ -*-===//

#ifndef SONDE_VERDICT_DIFF_DIFF_H
#define SONDE_VERDICT_DIFF_DIFF_H

#include "Verdict/Diff/Compare.h"
#include "Verdict/Diff/LineUp.h"

namespace sonde::diff {

/// Where the error of a value that differs comes from.
enum class Origin : uint8_t {
  /// The op's operands do not explain it.
  Own,
  /// They differ, and so do the op's constants, order of operands or precision.
  Changed,
  /// From an op that only one of the runs has.
  Unpaired,
  /// They differ, but much less than the result does.
  Amplified,
  Inherited,
  /// The runs do not show the operands.
  Unknown,
};

/// One value of one of the runs.
struct NodeRef {
  unsigned side = 1;
  NodeId id = kNoNode;
};

struct Pair {
  bool differs() const { return comparison.outcome == Comparison::Different; }
  bool addsError() const { return differs() && origin <= Origin::Unpaired; }
  NodeRef getBlamed() const {
    return isBlind ? stranger : NodeRef{1, differs() ? culprit : nodes[1]};
  }

  std::array<NodeId, 2> nodes;
  Alignment alignment;
  /// Only their elements say that the two are one value.
  bool isByValue = false;

  Comparison comparison;
  /// The overall error that rounding allows, if the operands are right.
  double allowed = 0;
  /// The largest overall error among the operands, and what they should leave.
  double inherited = 0, expected = 0;
  /// The error of one element that those and rounding explain.
  double allowedPeak = 0;
  bool isExplained = true;
  /// That was settled by computing the op again.
  bool isRecomputed = false;
  /// The runs do not show all that the op read.
  bool hasHiddenOperand = false;
  /// It differs whatever becomes of it: the user's tolerance says so, or it is
  /// one statement with one set of operands.
  bool isCertain = false;
  /// Rounding may explain its error, but that is too large to pass for it.
  bool isOpen = false;
  /// It differs, but later ops undo that. So the runs only take other ways.
  bool isUndone = false;

  Origin origin = Origin::Unknown;
  /// The op of the second run to blame. It may have no partner.
  NodeId culprit = kNoNode;
  /// The op in the second run at which most of the inherited error began.
  NodeId source = kNoNode;
  /// For `Origin::Unpaired`, the op that only one run has.
  NodeRef stranger;
  /// The second run's probes see none of the op's operands, as after a fusion.
  bool isBlind = false;
};

/// A result that only one run has.
struct Missing {
  NodeRef result;
  /// The op of the second run that cut a gradient off, if that is known.
  NodeId culprit = kNoNode;
};

/// Of one rank of each run.
struct Diff {
  /// `totals` has each result of one element, added up over a run's ranks.
  record::Status compute(const std::filesystem::path &first,
                         const std::filesystem::path &second,
                         ToleranceRules &rules,
                         const llvm::StringMap<double> &totals = {});

  /// Returns the pair that shows the first op to blame, or null.
  const Pair *findFirst() const;
  bool hasFinding() const { return findFirst() || !missing.empty(); }
  size_t count(Comparison::Outcome outcome) const;
  /// Returns why the runs may differ though no difference was found, each with
  /// what to do about it.
  std::vector<std::string> listDoubts() const;
  const record::Rank &getRank() const;

  /// The run along whose flow errors are followed.
  unsigned getFlowSide() const { return graphs[1].knowsOps ? 1 : 0; }
  const Node &getNode(const Pair &pair, unsigned side) const {
    return graphs[side].nodes[pair.nodes[side]];
  }
  /// Returns null for a node with no partner.
  Pair *findPair(unsigned side, NodeId id) {
    return pairOf[side][id] < pairs.size() ? &pairs[pairOf[side][id]] : nullptr;
  }

  Graphs graphs;
  /// In the order of the second run.
  std::vector<Pair> pairs;
  std::vector<Missing> missing;
  Candidates unpaired;
  /// If the runs are at different precisions, the coarsest type.
  const record::ElementType *sharedPrecision = nullptr;
  /// With no results to go by, the runs end in values that have no partners.
  bool endsApart = false;
  /// The host of each run has read a value that has no partner.
  bool hasUnpairedReads = false;

private:
  void makePairs(const Partners &partners);
  void dropRepeatedResults();

  /// By run and node, the position of its pair. It is emptied at the end.
  std::array<std::vector<size_t>, 2> pairOf;
};

/// Of all the ranks of two runs.
struct Diffs {
  record::Status compute(const std::filesystem::path &first,
                         const std::filesystem::path &second,
                         ToleranceRules rules);

  /// Returns the rank to report: the one at fault, or else one with a doubt.
  const Diff &getChief() const;

  std::deque<Diff> ranks;
};

/// The steps of `Diff::compute`, in their order.
void judgePairs(Diff &diff, ToleranceRules &rules);
void dropUndone(Diff &diff);
void findCulprits(Diff &diff);

} // namespace sonde::diff

#endif // SONDE_VERDICT_DIFF_DIFF_H
