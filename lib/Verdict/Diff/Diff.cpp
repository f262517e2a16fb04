//===- Diff.cpp - Where two runs differ, and why --------------------------===//

#include "Verdict/Diff/Diff.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;
using namespace sonde;
using namespace sonde::diff;

/// An op that multiplies the overall error by more than this is worth a look.
static constexpr double kAmplification = 10;

namespace {
/// What a value hands on to the ops that read it.
struct Carried {
  void add(const Carried &other) {
    if (other.error > error)
      std::tie(error, source) = std::pair(other.error, other.source);
    scale = std::max(scale, other.scale);
    differs |= other.differs;
    hasDiffered |= other.hasDiffered;
    isUnknown |= other.isUnknown;
    hasOtherType |= other.hasOtherType;
    stranger = stranger == kNoNode ? other.stranger : stranger;
  }

  double error = 0, scale = 0;
  bool differs = false, isUnknown = false, hasOtherType = false;
  /// Whether it, or a value that it comes from, is out of tolerance.
  bool hasDiffered = false;
  /// The op in the second run at which most of the error began.
  NodeId source = kNoNode;
  /// An unpaired op since the last paired one.
  NodeId stranger = kNoNode;
};

/// Compares the pairs along the flow of one of the runs.
class Tracer {
public:
  Tracer(Diff &diff, const Partners &partners, ToleranceRules &rules)
      : diff(diff), partners(partners), rules(rules),
        side(diff.graphs[1].knowsOps ? 1 : 0), graph(diff.graphs[side]) {}

  record::Status run();

private:
  const Node &getNode(const Pair &pair, unsigned run) const {
    return diff.graphs[run].nodes[pair.nodes[run]];
  }
  bool hasOtherType(const Pair &pair) const;
  bool isChanged(const Pair &pair, const Carried &operands) const;
  bool mayCancel(const Pair &pair, const Carried &operands) const;
  bool isDiscrete(const Pair &pair) const;
  bool mustBeSame(const Pair &pair) const;
  Tolerance getTolerance(const Pair &pair);
  void explain(Pair &pair, const Carried &operands) const;

  Diff &diff;
  const Partners &partners;
  ToleranceRules &rules;
  unsigned side;
  const Graph &graph;
};
} // namespace

bool Tracer::hasOtherType(const Pair &pair) const {
  const Node &first = getNode(pair, 0), &second = getNode(pair, 1);
  return first.seen && second.seen && first.seen->type != second.seen->type;
}

static bool isCommutative(StringRef prim) {
  prim = prim.drop_front(prim.rfind('.') + 1);
  return any_of(ArrayRef<StringRef>{"add", "mul", "max", "min", "bitwise_"},
                [&](StringRef start) { return prim.starts_with(start); });
}

bool Tracer::isChanged(const Pair &pair, const Carried &operands) const {
  const plan::ProbeInfo &first = diff.graphs[0].getProbe(pair.nodes[0]),
                        &second = diff.graphs[1].getProbe(pair.nodes[1]);
  if (hasOtherType(pair) && !operands.hasOtherType && !diff.sharedPrecision)
    return true;
  if (first.op != second.op)
    return false;
  if (!first.signature.empty() && !second.signature.empty() &&
      first.signature != second.signature)
    return true;
  auto expected = map_to_vector<2>(getNode(pair, 0).operands, [&](NodeId id) {
    return partners.get(0, id);
  });
  const auto &actual = getNode(pair, 1).operands;
  return !is_contained(expected, kNoNode) && expected != actual &&
         std::is_permutation(expected.begin(), expected.end(), actual.begin(),
                             actual.end()) &&
         !isCommutative(diff.graphs[1].getPrim(pair.nodes[1]));
}

/// Rounding in the operands can be all that is left of a sum.
bool Tracer::mayCancel(const Pair &pair, const Carried &operands) const {
  NodeId id = pair.nodes[side];
  return !operands.differs && !isChanged(pair, operands) &&
         (graph.getProbe(id).dependence != plan::Dependence::Elementwise ||
          graph.getPrim(id).contains("add") ||
          graph.getPrim(id).contains("sub"));
}

bool Tracer::isDiscrete(const Pair &pair) const {
  return Tolerance::getDefault(getNode(pair, 1).seen->type).relative == 0;
}

/// An op that only moves elements has no rounding to excuse it.
bool Tracer::mustBeSame(const Pair &pair) const {
  const Node &first = getNode(pair, 0), &second = getNode(pair, 1);
  return first.operandHash && first.operandHash == second.operandHash &&
         !hasOtherType(pair) &&
         graph.getProbe(pair.nodes[side]).dependence == plan::Dependence::Copy;
}

Tolerance Tracer::getTolerance(const Pair &pair) {
  // An op that loses precision on its own is held to the finer type.
  std::optional<Tolerance> finer;
  SmallVector<StringRef> names;
  for (unsigned run : {0, 1}) {
    Tolerance own = Tolerance::getDefault(getNode(pair, run).seen->type);
    if (!finer || own.relative < finer->relative)
      finer = own;
    const Graph &graph = diff.graphs[run];
    names.append({graph.getProbe(pair.nodes[run]).name,
                  graph.getOp(pair.nodes[run]),
                  graph.getName(pair.nodes[run])});
  }
  Tolerance shared = Tolerance::getDefault(diff.sharedPrecision);
  bool isShared = finer->relative > 0 && shared.relative > finer->relative;
  return rules.apply(isShared ? shared : *finer, names);
}

void Tracer::explain(Pair &pair, const Carried &operands) const {
  const Node &first = getNode(pair, 0), &second = getNode(pair, 1);
  bool readsSameBytes =
      first.operandHash && first.operandHash == second.operandHash;
  pair.inherited = readsSameBytes ? 0 : operands.error;
  pair.stranger = operands.stranger;
  pair.strangerSide = side;
  for (NodeId id : getNode(pair, 1 - side).operands)
    if (pair.stranger == kNoNode && !partners.has(1 - side, id))
      std::tie(pair.stranger, pair.strangerSide) = std::pair(id, 1 - side);

  pair.source = operands.source;

  // The least error can tip a comparison.
  bool grows = pair.comparison.overall > kAmplification * operands.error &&
               (operands.error == 0 || !isDiscrete(pair));
  // A result's NaNs are rewritten, so its content may match no op's.
  bool hasNoMaker = second.isResult &&
                    (first.operands[0] == kRoot || second.operands[0] == kRoot);
  if (readsSameBytes || second.isInput)
    pair.origin = Origin::Own;
  else if (isChanged(pair, operands))
    pair.origin = operands.error > 0 ? Origin::Changed : Origin::Own;
  else if (!graph.knowsOps || second.isAfterGap || hasNoMaker ||
           (operands.isUnknown && !operands.differs))
    pair.origin = Origin::Unknown;
  else if (!grows)
    pair.origin = Origin::Inherited;
  else if (operands.hasDiffered)
    pair.origin = Origin::Amplified;
  else
    pair.origin = pair.stranger != kNoNode ? Origin::Unpaired : Origin::Own;
}

static bool isCast(const Graph &graph, NodeId id) {
  const Node &node = graph.nodes[id];
  return any_of(node.operands, [&](NodeId operand) {
    const std::optional<record::Observation> &seen = graph.nodes[operand].seen;
    return seen && node.seen && seen->type != node.seen->type;
  });
}

/// What a store leaves in the rest of its array depends on the order of a loop.
static bool storesPart(const Graph &graph, NodeId id) {
  const plan::ProbeInfo &probe = graph.getProbe(id);
  return graph.nodes[id].indexHash != 0 &&
         probe.dependence == plan::Dependence::Copy &&
         (probe.numResults == 0 || StringRef(probe.op).contains("insert"));
}

static Carried carryOn(const Pair &pair, const Carried &operands) {
  const Comparison &result = pair.comparison;
  Carried next;
  // Where the bytes differ and the statistics do not, the error may live on.
  next.isUnknown = result.outcome == Comparison::Undecided;
  next.error = result.basis == Comparison::Statistics
                   ? std::max(result.overall, operands.error)
                   : result.overall;
  next.scale = result.scale;
  next.differs = pair.differs() || (next.isUnknown && operands.differs);
  next.hasDiffered = pair.differs() || operands.hasDiffered;
  bool begins =
      pair.addsError() || (!operands.hasDiffered &&
                           result.overall > kAmplification * operands.error);
  next.source = begins ? pair.nodes[1] : operands.source;
  return next;
}

record::Status Tracer::run() {
  std::vector<Carried> carried(graph.nodes.size());
  for (NodeId id = kRoot + 1; id < graph.nodes.size(); ++id) {
    Carried operands;
    for (NodeId operand : graph.nodes[id].operands)
      operands.add(carried[operand]);
    if (!partners.has(side, id)) {
      carried[id] = operands;
      carried[id].stranger = id;
      carried[id].hasOtherType |= isCast(graph, id);
      continue;
    }
    Pair &pair = diff.pairs.emplace_back();
    pair.nodes[side] = id;
    pair.nodes[1 - side] = partners.get(side, id);
    const Node &first = getNode(pair, 0), &second = getNode(pair, 1);
    Comparison &result = pair.comparison;
    if (first.seen && second.seen)
      SONDE_RETURN_IF_FAILED(
          compare({diff.graphs[0].run.folder, *first.seen},
                  {diff.graphs[1].run.folder, *second.seen}, getTolerance(pair),
                  mayCancel(pair, operands) ? operands.scale : 0, result));
    if (result.outcome == Comparison::Undecided && mustBeSame(pair)) {
      result.outcome = Comparison::Different;
      result.statistic = "hash";
    }
    if (result.outcome != Comparison::Identical && storesPart(graph, id))
      result = {};
    if (pair.differs())
      explain(pair, operands);
    if (result.outcome == Comparison::Unknown) {
      carried[id] = operands;
      carried[id].isUnknown = !first.isInput;
    } else if (result.outcome != Comparison::Identical) {
      carried[id] = carryOn(pair, operands);
    }
    carried[id].hasOtherType = hasOtherType(pair);
  }
  sort(diff.pairs, [](const Pair &lhs, const Pair &rhs) {
    return lhs.nodes[1] < rhs.nodes[1];
  });
  return record::Status::success();
}

/// Returns the coarsest float type, if the runs differ in the type of an input
/// or of more values than one fault would explain.
static const record::ElementType *
findSharedPrecision(const Graphs &graphs, const Partners &partners) {
  auto getBound = [](const record::ElementType *type) {
    return Tolerance::getDefault(type).relative;
  };
  size_t numFloats = 0, numOther = 0;
  bool hasOtherInput = false;
  const record::ElementType *coarsest = nullptr;
  for (auto [firstId, secondId] : partners.pairs) {
    const Node &first = graphs[0].nodes[firstId],
               &second = graphs[1].nodes[secondId];
    if (!first.seen || !second.seen || getBound(first.seen->type) == 0)
      continue;
    numFloats += !first.isInput;
    if (first.seen->type == second.seen->type)
      continue;
    numOther += !first.isInput;
    hasOtherInput |= first.isInput;
    for (const record::ElementType *type :
         {first.seen->type, second.seen->type})
      if (getBound(type) > getBound(coarsest))
        coarsest = type;
  }
  return hasOtherInput || numOther > 3 || 2 * numOther > numFloats ? coarsest
                                                                   : nullptr;
}

record::Status Diff::compute(const std::filesystem::path &first,
                             const std::filesystem::path &second,
                             ToleranceRules rules) {
  SONDE_RETURN_IF_FAILED(graphs[0].read(first));
  SONDE_RETURN_IF_FAILED(graphs[1].read(second));
  if (any_of(graphs, std::mem_fn(&Graph::isFromTable)))
    for (Graph &graph : graphs)
      if (graph.knowsOps)
        SONDE_RETURN_IF_FAILED(graph.keepLastHits());
  Partners partners(graphs);
  if (graphs[0].knowsOps && graphs[1].knowsOps)
    lineUpByFlow(graphs, partners);
  else
    lineUpByOrder(graphs, partners);
  unpaired = partners.getUnpaired();
  sharedPrecision = findSharedPrecision(graphs, partners);
  SONDE_RETURN_IF_FAILED(addResults(graphs, partners));
  SONDE_RETURN_IF_FAILED(Tracer(*this, partners, rules).run());
  return rules.checkAllUsed();
}

const Pair *Diff::findFirst() const {
  auto first = find_if(pairs, std::mem_fn(&Pair::differs));
  return first == pairs.end() ? nullptr : &*first;
}

size_t Diff::count(Comparison::Outcome outcome) const {
  return count_if(pairs, [&](const Pair &pair) {
    return pair.comparison.outcome == outcome;
  });
}
