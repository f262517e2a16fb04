//===- Undone.cpp - Drops the differences that do not last ----------------===//

#include "Verdict/Diff/Diff.h"

#include <cfloat>

using namespace llvm;
using namespace sonde;
using namespace sonde::diff;

/// Returns the error from which on that of an operand is gone in this pair.
/// An error that is only diluted, as by a residual, is not gone.
static double findCancelled(const Pair &pair, const Node &node) {
  double error = pair.comparison.error.overall;
  double due = std::min({pair.expected, pair.inherited, 1.0});
  // Errors of both signs partly cancel in a sum, by chance.
  if (node.kind == OpKind::Sum || node.kind == OpKind::Mean)
    due /= pair.differs() ? 100 : 3;
  switch (pair.comparison.outcome) {
  case Comparison::Identical:
    // Nor is one that a comparison or a ReLU happens to hide, unless it is as
    // large as that between two masks.
    return node.seen->type->isFloat() && node.kind != OpKind::Choice ? 0 : 1;
  case Comparison::Close:
    return pair.isUndone || 3 * error < due ? 0 : INFINITY;
  case Comparison::Different:
    // What is left is of another fault.
    return 30 * error < due ? std::min(pair.inherited / 3, DBL_MAX) : INFINITY;
  default:
    return INFINITY;
  }
}

/// Returns true for a product in which one wrong factor meets small elements.
/// Its error is then small only beside the other elements.
static bool keepsWrongFactor(Diff &diff, const Pair &pair) {
  if (pair.differs() || pair.isUndone || !pair.comparison.hasManyLost() ||
      diff.sharedPrecision)
    return false;
  const Node &first = diff.getNode(pair, 0), &second = diff.getNode(pair, 1);
  if (first.kind != OpKind::Multiply || second.kind != OpKind::Multiply ||
      second.seen->type->bits < 32 || first.operands.size() != 2)
    return false;
  size_t numWrong = 0;
  for (NodeId id : first.operands) {
    const Pair *factors = diff.findPair(0, id);
    if (!factors || !is_contained(second.operands, factors->nodes[1]))
      return false;
    numWrong += factors->differs();
  }
  return numWrong == 1;
}

/// Returns, by node, whether it is computed from a value whose size differs.
static std::vector<bool> findResized(Diff &diff, unsigned side) {
  const std::vector<Node> &nodes = diff.graphs[side].nodes;
  std::vector<bool> isResized(nodes.size());
  for (NodeId id = kRoot + 1; id < nodes.size(); ++id) {
    const Pair *pair = diff.findPair(side, id);
    if (pair && !pair->differs())
      continue;
    isResized[id] =
        (pair && pair->comparison.basis == Comparison::Shapes) ||
        any_of(nodes[id].operands, [&](NodeId x) { return isResized[x]; });
  }
  return isResized;
}

/// Returns true for two ops of one framework that share neither a name nor a
/// line. Their values may be near each other by chance.
static bool areStrangers(const Diff &diff, const Pair &pair) {
  const plan::ProbeInfo &first = diff.graphs[0].getProbe(pair.nodes[0]),
                        &second = diff.graphs[1].getProbe(pair.nodes[1]);
  return first.op != second.op && first.code != second.code &&
         StringRef(first.op).split('.').first ==
             StringRef(second.op).split('.').first;
}

/// Takes a value that no op reads, which the program may have kept all the
/// same.
static bool mayBeKept(const Diff &diff, const Pair &pair, const Node &node,
                      bool isResized) {
  // What a rank computes of its own part of a batch is no whole.
  if (pair.isByValue ||
      diff.graphs[0].run.rank.count != diff.graphs[1].run.rank.count)
    return false;
  if (diff.graphs[diff.getFlowSide()].run.results.empty() || !node.seen)
    return true;
  // The results say what the program gave, so this has to be one statement on
  // the same data. The loss of a part of a batch is not.
  return node.seen->type->isFloat() && !isResized &&
         diff.graphs[0].getProbe(pair.nodes[0]).code ==
             diff.graphs[1].getProbe(pair.nodes[1]).code;
}

/// A right program may scale before a product and not after it, or use another
/// number for a mask. Its values then differ, and agree again.
void diff::dropUndone(Diff &diff) {
  unsigned side = diff.getFlowSide();
  const Graph &graph = diff.graphs[side];
  std::vector<bool> isResized = findResized(diff, side);
  std::vector<double> cancelled(graph.nodes.size());
  // The largest error among the next values that agree.
  std::vector<double> left(graph.nodes.size());
  // Whether the next value with a partner differs too.
  std::vector<bool> goesOn(graph.nodes.size());
  for (NodeId id = graph.nodes.size() - 1; id > kRoot && graph.knowsOps; --id) {
    const Node &node = graph.nodes[id];
    Pair *pair = diff.findPair(side, id);
    bool isEnd = node.isResult || (node.users.empty() && pair &&
                                   mayBeKept(diff, *pair, node, isResized[id]));
    double limit = isEnd ? INFINITY : 0;
    goesOn[id] = isEnd;
    for (NodeId user : node.users) {
      limit = std::max(limit, cancelled[user]);
      left[id] = std::max(left[id], left[user]);
      goesOn[id] = goesOn[id] || goesOn[user];
    }
    if (!pair || pair->comparison.outcome == Comparison::Unknown) {
      cancelled[id] = limit;
      continue;
    }
    double error = pair->comparison.error.overall;
    bool isGone = std::isfinite(limit) && error >= limit;
    if (pair->differs() && !pair->isCertain &&
        (isGone || (!goesOn[id] && areStrangers(diff, *pair)))) {
      pair->isUndone = true;
      pair->comparison.outcome = Comparison::Close;
      // So much rounding may as well be what is left of the difference.
      pair->isOpen = isGone && left[id] > std::max(kNoDigits / 4, error / 8);
    }
    if (!pair->isUndone)
      left[id] = pair->differs() ? 0 : error;
    cancelled[id] =
        keepsWrongFactor(diff, *pair) ? INFINITY : findCancelled(*pair, node);
    goesOn[id] = pair->differs();
  }
}
