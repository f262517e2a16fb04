//===- Judge.cpp - Says whether rounding explains each error --------------===//
//
// The errors of an op's operands are measured, and not estimated, wherever the
// other run has them too. So each op is judged by itself, and a long program is
// held no more loosely than a short one.
//
//===----------------------------------------------------------------------===//

#include "Verdict/Diff/Diff.h"
#include "Verdict/Diff/Rounding.h"
#include "Verdict/Diff/SharedValues.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace sonde;
using namespace sonde::diff;

/// The model gives a typical error, and this many times that is allowed.
static constexpr double kMargin = 4;
static constexpr double kMaxForChanged = 0.06;

namespace {
/// The error that is expected of a value, since the last ones with partners.
struct Forecast {
  /// From the errors that those have, and from the rounding of the ops since.
  Deviation inherited, own;
  /// The largest overall error among them.
  double worst = 0;
  bool isHidden = false;
};

class Judge {
public:
  Judge(Diff &diff, ToleranceRules &rules);

  void run();

private:
  Comparison compareValues(const Pair &pair, Tolerance tolerance) const;
  const Magnitude &getSize(const Pair &pair) const;
  Sensitivity getModel(unsigned side, NodeId id) const;
  double getHalfPrecision(const Pair &pair) const;
  bool isReshapedResult(const Pair &pair) const;
  void measure(Pair &pair) const;
  void expect(unsigned side);
  bool hasOtherConstants(const Pair &pair) const;
  bool isSameStatement(const Pair &pair) const;
  double combineRoundings(const Pair &pair) const;
  std::optional<bool> recompute(const Pair &pair, unsigned side) const;
  bool spoilsSmallElements(const Pair &pair) const;
  void explain(Pair &pair, const Sensitivity &model) const;
  Tolerance getTolerance(const Pair &pair);
  bool isFirstToBeGiven(NodeId id) const;
  bool isLeftOpen(const Pair &pair, const Sensitivity &model);
  void decide(Pair &pair, const Sensitivity &model, bool hasWrongOperand);

  Diff &diff;
  ToleranceRules &rules;
  /// By run, the coarsest rounding that its ops may have.
  std::array<double, 2> coarsest = {0, 0};
  double coarsestOfBoth = 0;
  /// By run and node.
  std::array<std::vector<Forecast>, 2> arriving;
};
} // namespace

/// One op that loses precision is a fault, unless the runs are at different
/// precisions as a whole.
Judge::Judge(Diff &diff, ToleranceRules &rules) : diff(diff), rules(rules) {
  for (unsigned side : {0, 1})
    for (const Node &node : diff.graphs[1 - side].nodes)
      if (node.seen)
        coarsest[side] = std::max(coarsest[side], getRounding(node.seen->type));
  coarsestOfBoth = std::max(coarsest[0], coarsest[1]);
  for (double &rounding : coarsest)
    if (diff.sharedPrecision || rounding == 0)
      rounding = 1;
}

Comparison Judge::compareValues(const Pair &pair, Tolerance tolerance) const {
  const Graphs &graphs = diff.graphs;
  auto [first, second] = pair.nodes;
  std::optional<Dump> dumps[2];
  if (graphs[0].hasDump(first) && graphs[1].hasDump(second))
    for (unsigned side : {0, 1})
      if (std::optional<Dump> dump = graphs[side].openDump(pair.nodes[side]))
        dumps[side].emplace(std::move(*dump));
  auto getSide = [&](unsigned side) {
    return Compared{*diff.getNode(pair, side).seen,
                    dumps[side] ? &*dumps[side] : nullptr,
                    pair.alignment[side]};
  };
  return compare(getSide(0), getSide(1),
                 tolerance.isChosen && graphs[0].getMagnitude(first).typical > 0
                     ? graphs[0].getMagnitude(first)
                     : getSize(pair),
                 tolerance);
}

/// Returns the size in which a pair's errors count. That is the reference's,
/// unless a sum has cancelled and left each run with its own rounding.
const Magnitude &Judge::getSize(const Pair &pair) const {
  const Magnitude &first = diff.graphs[0].getMagnitude(pair.nodes[0]),
                  &second = diff.graphs[1].getMagnitude(pair.nodes[1]);
  bool isDwarfed = second.typical > 4 * first.typical &&
                   (first.typical == 0 || first.hasFar() == second.hasFar());
  return isDwarfed ? second : first;
}

Sensitivity Judge::getModel(unsigned side, NodeId id) const {
  auto getUnitOfError = [&](NodeId value) -> const Magnitude & {
    const Pair *pair = diff.findPair(side, value);
    return pair && pair->comparison.outcome != Comparison::Identical
               ? getSize(*pair)
               : diff.graphs[side].getMagnitude(value);
  };
  return {diff.graphs[side], id, getUnitOfError, coarsest[side]};
}

double Judge::getHalfPrecision(const Pair &pair) const {
  double allowed = 0;
  for (unsigned side : {0, 1})
    allowed = std::max(
        allowed, diff::getHalfPrecision(diff.getNode(pair, side).seen->type));
  // Python's numbers are wider than the tensors that they were read from.
  if (diff.getNode(pair, 1).isResult && allowed > 0 &&
      diff.getNode(pair, 1).seen->type->bits == 64)
    allowed = std::max(allowed, std::sqrt(coarsestOfBoth / 2));
  return allowed > 0
             ? std::max(allowed, diff::getHalfPrecision(diff.sharedPrecision))
             : 0;
}

/// What a store leaves in the rest of its array depends on the order of a loop.
static bool storesPart(const Graph &graph, NodeId id) {
  const plan::ProbeInfo &probe = graph.getProbe(id);
  return graph.nodes[id].indexHash != 0 &&
         probe.dependence == plan::Dependence::Copy &&
         (probe.numResults == 0 || StringRef(probe.op).contains("insert"));
}

static bool haveOtherShapes(const Node &first, const Node &second) {
  return first.seen && second.seen && first.seen->shape != second.seen->shape;
}

/// Inside a program a size of 1 may come and go. In a result, it changes how
/// the caller's next op broadcasts.
bool Judge::isReshapedResult(const Pair &pair) const {
  const Node &first = diff.getNode(pair, 0);
  return first.isResult && !pair.isByValue && first.countElements() > 1 &&
         haveOtherShapes(first, diff.getNode(pair, 1)) &&
         none_of(diff.pairs, [&](const Pair &other) {
           return diff.getNode(other, 0).isInput &&
                  haveOtherShapes(diff.getNode(other, 0),
                                  diff.getNode(other, 1));
         });
}

void Judge::measure(Pair &pair) const {
  const Node &first = diff.getNode(pair, 0), &second = diff.getNode(pair, 1);
  Comparison &result = pair.comparison;
  if (!first.seen || !second.seen)
    return;
  if ((!pair.isByValue && !haveSameSizes(*first.seen, *second.seen)) ||
      isReshapedResult(pair)) {
    result.outcome = Comparison::Different;
    result.basis = Comparison::Shapes;
    result.absolute = INFINITY;
    result.error = {INFINITY, INFINITY, INFINITY};
  } else if (pair.alignment[0].isPlain() && pair.alignment[1].isPlain() &&
             haveSameHash(*first.seen, *second.seen)) {
    result.outcome = Comparison::Identical;
  } else if (unsigned side = diff.getFlowSide();
             !storesPart(diff.graphs[side], pair.nodes[side])) {
    result = compareValues(pair, Tolerance::derive(1e-300));
  }
}

/// Follows the errors that were measured along one run.
void Judge::expect(unsigned side) {
  const Graph &graph = diff.graphs[side];
  arriving[side].resize(graph.nodes.size());
  std::vector<Forecast> leaving(graph.nodes.size());
  for (NodeId id = kRoot + 1; id < graph.nodes.size(); ++id) {
    const Node &node = graph.nodes[id];
    const Pair *pair = diff.findPair(side, id);
    Forecast &own = arriving[side][id];
    own.isHidden = !graph.knowsOps || node.hasHiddenOperand || node.isAfterGap;
    for (NodeId operand : node.operands) {
      own.worst = std::max(own.worst, leaving[operand].worst);
      own.isHidden |= leaving[operand].isHidden;
    }
    if (pair && pair->comparison.outcome == Comparison::Identical)
      continue;
    Sensitivity model = getModel(side, id);
    own.inherited = model.carry([&](NodeId x) { return leaving[x].inherited; });
    own.own = model.carry([&](NodeId x) { return leaving[x].own; });
    Deviation added = model.getOwn();
    own.own = {std::hypot(own.own.overall, added.overall),
               std::max(own.own.peak, added.peak),
               std::max(own.own.relative, added.relative)};

    if (!pair || pair->comparison.outcome == Comparison::Unknown) {
      leaving[id] = own;
      leaving[id].isHidden |= !node.seen && !node.isInput;
      continue;
    }
    leaving[id].inherited = pair->comparison.error;
    leaving[id].worst = pair->comparison.error.overall;
    // Statistics show only a part of an error.
    leaving[id].isHidden = pair->comparison.basis == Comparison::Statistics;
  }
}

bool Judge::hasOtherConstants(const Pair &pair) const {
  const plan::ProbeInfo &first = diff.graphs[0].getProbe(pair.nodes[0]),
                        &second = diff.graphs[1].getProbe(pair.nodes[1]);
  return first.op == second.op && first.signature != second.signature &&
         !first.signature.empty() && !second.signature.empty();
}

bool Judge::isSameStatement(const Pair &pair) const {
  const plan::ProbeInfo &first = diff.graphs[0].getProbe(pair.nodes[0]),
                        &second = diff.graphs[1].getProbe(pair.nodes[1]);
  return first.op == second.op && first.signature == second.signature &&
         equal(diff.getNode(pair, 0).operands, diff.getNode(pair, 1).operands,
               [&](NodeId lhs, NodeId rhs) {
                 const Pair *operands = diff.findPair(0, lhs);
                 return operands ? operands->nodes[1] == rhs : lhs == rhs;
               });
}

/// Applies the op of run `side` to the operands of the other run, and returns
/// whether that gives the other's result.
std::optional<bool> Judge::recompute(const Pair &pair, unsigned side) const {
  std::deque<Dump> dumps;
  std::optional<Recomputation> op = gatherValues(diff, pair, side, dumps);
  if (!op || diff.getNode(pair, side).isResult)
    return std::nullopt;
  // The other run may have read an operand before it was cast.
  double allowed = std::max(
      pair.allowed, kMargin * getUnit(op->coarsestOperand, coarsest[1 - side]));
  std::optional<double> residual = diff::recompute(
      *op, kMargin * arriving[side][pair.nodes[side]].own.overall);
  if (!residual || (*residual <= allowed && *residual > kNoDigits))
    return std::nullopt;
  return *residual <= allowed;
}

/// Returns true for an error that shows only in elements far below the rest.
bool Judge::spoilsSmallElements(const Pair &pair) const {
  const Node &lhs = diff.getNode(pair, 0), &rhs = diff.getNode(pair, 1);
  if (!pair.comparison.hasManyLost() || pair.hasHiddenOperand ||
      diff.sharedPrecision ||
      std::min(lhs.seen->type->bits, rhs.seen->type->bits) < 32)
    return false;
  return any_of(seq(2U), [&](unsigned side) {
    std::deque<Dump> dumps;
    std::optional<Recomputation> op = gatherValues(diff, pair, side, dumps);
    return op && hasSpoiledElement(*op, getHalfPrecision(pair));
  });
}

/// Returns the error that the two runs' own rounding leaves between them. A way
/// of computing that loses half the digits, where the other keeps them, has no
/// excuse.
double Judge::combineRoundings(const Pair &pair) const {
  auto [less, more] = std::minmax(arriving[0][pair.nodes[0]].own.overall,
                                  arriving[1][pair.nodes[1]].own.overall);
  double both = std::hypot(less, more);
  if (diff.sharedPrecision || !diff.graphs[0].knowsOps ||
      !diff.graphs[1].knowsOps || !diff.getNode(pair, 1).seen->type->isFloat())
    return both;
  return std::min(both, std::max(256 * less, getHalfPrecision(pair)));
}

/// Sets what is expected of a pair, and whether that explains its error.
void Judge::explain(Pair &pair, const Sensitivity &model) const {
  const Forecast &first = arriving[0][pair.nodes[0]],
                 &second = arriving[1][pair.nodes[1]];
  const Node &lhs = diff.getNode(pair, 0), &rhs = diff.getNode(pair, 1);
  const Deviation &error = pair.comparison.error;
  bool readsSameBytes = lhs.operandHash && lhs.operandHash == rhs.operandHash;
  pair.inherited = readsSameBytes ? 0 : std::max(first.worst, second.worst);
  pair.hasHiddenOperand =
      !readsSameBytes && !rhs.isInput &&
      (diff.graphs[0].knowsOps ? first.isHidden || second.isHidden
                               : second.isHidden);
  // Both runs compute one function, and the one with fewer steps has the
  // better model of it.
  auto [less, more] =
      std::minmax(first.inherited.overall, second.inherited.overall);
  double carried = diff.graphs[0].knowsOps && diff.graphs[1].knowsOps
                       ? std::min(more, 3 * less)
                       : more;
  double own = combineRoundings(pair);
  pair.allowed = kMargin * own;
  pair.expected = std::hypot(readsSameBytes ? 0 : carried, own);
  double allowed = kMargin * pair.expected;
  if (pair.hasHiddenOperand) {
    pair.allowed = std::max(pair.allowed, getHalfPrecision(pair));
    allowed = std::max(allowed, pair.allowed);
  }
  // An op that was given other constants gets less benefit of the doubt.
  OpKind kind = rhs.kind;
  if (hasOtherConstants(pair) && readsSameBytes &&
      lhs.seen->type == rhs.seen->type && kind == OpKind::Add)
    allowed /= 2;
  if (hasOtherConstants(pair) && rhs.value == 0 &&
      (kind == OpKind::Attention || kind == OpKind::Normalization))
    allowed =
        std::min(allowed, std::max(kMaxForChanged, kMargin * pair.inherited));
  double peak = kMargin * std::max({first.inherited.peak, second.inherited.peak,
                                    first.own.peak, second.own.peak});
  if (pair.hasHiddenOperand)
    peak = std::max(peak, 8 * model.getCrest() * allowed);
  pair.allowedPeak = peak;
  pair.isExplained = error.overall <= allowed && error.peak <= peak;
  // A product has each element's digits, however small it is beside the rest.
  if (lhs.kind == OpKind::Multiply && kind == OpKind::Multiply &&
      !pair.hasHiddenOperand &&
      std::min(lhs.seen->type->bits, rhs.seen->type->bits) >= 32 &&
      !diff.sharedPrecision && getSize(pair).least > 1e-30 &&
      std::isfinite(error.relative) && error.relative > kNoDigits)
    pair.isExplained &=
        error.relative <=
        16 * kMargin *
            std::max({first.inherited.relative, second.inherited.relative,
                      first.own.relative, second.own.relative});
  // In a few elements, the least error can tip a comparison.
  if (model.canTip() && pair.inherited > 0 &&
      rhs.countElements() < Sensitivity::kMany)
    pair.isExplained |= isSameStatement(pair);

  if (pair.inherited == 0 || pair.hasHiddenOperand ||
      error.overall <= std::min(pair.allowed, kNoDigits) ||
      !std::isfinite(pair.inherited))
    return;
  for (unsigned side : {0, 1}) {
    if (std::optional<bool> isSame = recompute(pair, side)) {
      pair.isRecomputed = true;
      pair.isExplained = *isSame;
      return;
    }
  }
}

Tolerance Judge::getTolerance(const Pair &pair) {
  SmallVector<StringRef> names;
  for (auto [graph, id] : zip_equal(diff.graphs, pair.nodes))
    names.append({graph.getProbe(id).name, graph.getOp(id), graph.getName(id)});
  return rules.apply(Tolerance::derive(pair.allowed), names);
}

/// Returns true for a result of the second run, or for the op that makes one if
/// that has a partner.
bool Judge::isFirstToBeGiven(NodeId id) const {
  const std::vector<Node> &nodes = diff.graphs[1].nodes;
  if (nodes[id].isResult)
    return nodes[id].hasHiddenOperand ||
           !diff.findPair(1, nodes[id].operands[0]);
  return any_of(nodes[id].users,
                [&](NodeId user) { return nodes[user].isResult; });
}

void Judge::decide(Pair &pair, const Sensitivity &model, bool hasWrongOperand) {
  Comparison &result = pair.comparison;
  const Node &first = diff.getNode(pair, 0), &second = diff.getNode(pair, 1);
  Tolerance tolerance = getTolerance(pair);
  bool differs =
      hasWrongOperand ? result.error.overall > pair.allowed : !pair.isExplained;
  // Values that only look alike have to be well apart.
  if (pair.isByValue && !hasWrongOperand && !pair.isRecomputed &&
      !second.isInput && !second.isResult && !isSameStatement(pair) &&
      !hasOtherConstants(pair) &&
      !(first.operandHash && first.operandHash == second.operandHash))
    differs &= result.error.overall > 2 * kMargin * pair.expected ||
               result.error.peak > 2 * pair.allowedPeak;
  // Whatever tipped an index or a flag, the user gets another.
  if (!second.seen->type->isFloat() && isFirstToBeGiven(pair.nodes[1]))
    differs |= result.basis == Comparison::Elements;
  pair.isCertain = !hasWrongOperand && !second.isInput &&
                   isSameStatement(pair) &&
                   !diff.graphs[1].getProbe(pair.nodes[1]).signature.empty();
  if (result.basis == Comparison::Shapes)
    return;

  if (!differs && !tolerance.isChosen && spoilsSmallElements(pair)) {
    result = compareValues(pair, {kNoDigits, 0});
    pair.isRecomputed = pair.isCertain = true;
    pair.isExplained = false;
    return;
  }
  if (tolerance.isChosen || differs || result.basis == Comparison::Statistics)
    result = compareValues(pair, tolerance);
  if (tolerance.isChosen) {
    pair.isCertain |= diff.graphs[0].getOp(pair.nodes[0]) ==
                          diff.graphs[1].getOp(pair.nodes[1]) &&
                      !pair.isByValue;
    return;
  }
  if (result.basis == Comparison::Elements) {
    result.outcome = differs ? Comparison::Different : Comparison::Close;
    result.count = differs ? result.count : 0;
    return;
  }
  // An op that only moves elements has no rounding to excuse it.
  bool mustBeSame = second.kind == OpKind::Copy && first.operandHash &&
                    first.operandHash == second.operandHash &&
                    first.seen->type == second.seen->type &&
                    first.seen->summary->hashKind == record::Summary::Xxh3 &&
                    first.seen->summary->hasHashLike(*second.seen->summary);
  bool isExact = !second.seen->type->isFloat() && !model.canTip() &&
                 result.outcome == Comparison::Different;
  if (mustBeSame && !differs)
    result.statistic = "hash";
  pair.isExplained &= !mustBeSame;
  result.outcome = differs || mustBeSame || isExact ? Comparison::Different
                                                    : Comparison::Undecided;
}

/// Takes a pair whose error is allowed. Returns true if it is large, and
/// nothing but the model's guess at the op's condition speaks for it.
bool Judge::isLeftOpen(const Pair &pair, const Sensitivity &model) {
  double error = pair.comparison.error.overall;
  bool hasLeapt = error > std::max(kNoDigits, kMargin * pair.inherited) ||
                  error > std::max(kNoDigits / 4, 32 * pair.inherited);
  if (!hasLeapt || pair.isRecomputed || model.canTip() ||
      getTolerance(pair).isChosen ||
      !diff.getNode(pair, 1).seen->type->isFloat())
    return false;
  // A gradient that is zero in exact arithmetic has no digits in either run.
  const Node &node = diff.getNode(pair, 0);
  bool isMean = node.kind == OpKind::Normalization && node.value == 1;
  return !isMean && !is_contained({OpKind::Add, OpKind::Sum, OpKind::Mean,
                                   OpKind::Gradient, OpKind::Contraction},
                                  node.kind);
}

void Judge::run() {
  for (Pair &pair : diff.pairs)
    measure(pair);
  for (unsigned side : {0, 1})
    expect(side);

  // Behind a fault, what rounding alone would have left is carried on.
  unsigned side = diff.getFlowSide();
  const Graph &graph = diff.graphs[side];
  std::vector<double> rounding(graph.nodes.size());
  std::vector<bool> isWrong(graph.nodes.size());
  for (NodeId id = kRoot + 1; id < graph.nodes.size(); ++id) {
    for (NodeId operand : graph.nodes[id].operands) {
      rounding[id] = std::max(rounding[id], rounding[operand]);
      isWrong[id] = isWrong[id] || isWrong[operand];
    }
    Pair *pair = diff.findPair(side, id);
    if (!pair)
      continue;
    Comparison::Outcome outcome = pair->comparison.outcome;
    if (outcome == Comparison::Unknown || outcome == Comparison::Identical) {
      // That marks the user's rules as used.
      getTolerance(*pair);
      pair->inherited = arriving[side][id].worst;
      if (outcome == Comparison::Identical) {
        rounding[id] = 0;
        isWrong[id] = false;
      }
      continue;
    }
    Sensitivity model = getModel(side, id);
    explain(*pair, model);
    double gain = pair->inherited > 0 && std::isfinite(pair->inherited)
                      ? pair->expected / pair->inherited
                      : 1;
    pair->allowed =
        std::hypot(pair->allowed, kMargin * std::max(gain, 1.0) * rounding[id]);
    decide(*pair, model, isWrong[id]);
    double error = pair->comparison.error.overall;
    pair->isOpen = pair->comparison.outcome == Comparison::Close &&
                   !isWrong[id] && isLeftOpen(*pair, model);
    rounding[id] =
        pair->differs() || isWrong[id]
            ? std::min(error,
                       std::max(rounding[id], arriving[side][id].own.overall))
            : error;
    isWrong[id] = pair->differs() || (isWrong[id] && pair->comparison.outcome ==
                                                         Comparison::Undecided);
  }
}

void diff::judgePairs(Diff &diff, ToleranceRules &rules) {
  Judge(diff, rules).run();
}
