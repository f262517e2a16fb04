//===- Culprits.cpp - Names the op behind each difference -----------------===//

#include "Verdict/Diff/Diff.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;
using namespace sonde;
using namespace sonde::diff;

namespace {
/// The ops with no partner that lead to a value, and the pairs that they read.
struct Region {
  SmallVector<NodeId> ops, borders;
};

class Blamer {
public:
  explicit Blamer(Diff &diff) : diff(diff), detach(findDetach()) {}

  void run();

private:
  void findInnocent(unsigned side);
  void findConstants(unsigned side);
  Region findRegion(unsigned side, NodeId id) const;
  NodeId findSuspect(unsigned side, const Region &region) const;
  NodeId findReordering(unsigned side, const Region &region) const;
  bool isChanged(const Pair &pair) const;
  NodeId findDetach() const;
  void blameFirst(Pair &pair) const;
  Origin findLaterOrigin(const Pair &pair) const;

  Diff &diff;
  NodeId detach;
  /// By run and node, whether a value that agrees is computed from it.
  std::array<std::vector<bool>, 2> isInnocent;
  /// Whether it depends on no input but single numbers.
  std::array<std::vector<bool>, 2> isOfConstants;
};
} // namespace

void Blamer::findInnocent(unsigned side) {
  const Graph &graph = diff.graphs[side];
  isInnocent[side].resize(graph.nodes.size());
  for (NodeId id = graph.nodes.size() - 1; id > kRoot; --id) {
    const Pair *pair = diff.findPair(side, id);
    // One that is next to nothing agrees whatever it is computed from.
    bool agrees = pair && !pair->differs() &&
                  pair->comparison.outcome != Comparison::Unknown &&
                  pair->comparison.error.overall <=
                      getHalfPrecision(diff.getNode(*pair, 1).seen->type);
    if (agrees || (!pair && isInnocent[side][id]))
      for (NodeId operand : graph.nodes[id].operands)
        isInnocent[side][operand] = true;
  }
}

/// JAX hands the numbers in a line to its ops as inputs, which have no partner.
void Blamer::findConstants(unsigned side) {
  const Graph &graph = diff.graphs[side];
  std::vector<bool> &found = isOfConstants[side];
  found.assign(graph.nodes.size(), true);
  for (NodeId id = kRoot + 1; id < graph.nodes.size(); ++id) {
    const Node &node = graph.nodes[id];
    found[id] = node.isInput
                    ? node.countElements() == 1 && !diff.findPair(side, id)
                    : all_of(node.operands, [&](NodeId x) { return found[x]; });
  }
}

Region Blamer::findRegion(unsigned side, NodeId id) const {
  const Graph &graph = diff.graphs[side];
  SetVector<NodeId> reached;
  reached.insert_range(graph.nodes[id].operands);
  Region region;
  for (size_t next = 0; next < reached.size(); ++next) {
    NodeId source = reached[next];
    if (diff.findPair(side, source)) {
      region.borders.push_back(source);
    } else if (source != kRoot && !isInnocent[side][source]) {
      region.ops.push_back(source);
      reached.insert_range(graph.nodes[source].operands);
    }
  }
  sort(region.ops);
  return region;
}

static bool isUniform(const Node &node) {
  return node.seen && node.seen->summary &&
         node.seen->summary->min == node.seen->summary->max;
}

/// Returns the first op that computes something from the program's data. Ports
/// differ in their views and in how they make constants, so a table or a mask
/// is blamed only if that op reads it.
NodeId Blamer::findSuspect(unsigned side, const Region &region) const {
  const Graph &graph = diff.graphs[side];
  // For each constant, the first op behind it that has made more than a number.
  DenseMap<NodeId, NodeId> tables;
  NodeId firstTable = kNoNode;
  for (NodeId id : region.ops) {
    const Node &node = graph.nodes[id];
    NodeId table = kNoNode;
    for (NodeId operand : node.operands)
      table = std::min(table, tables.lookup_or(operand, kNoNode));
    bool isInPlace = graph.getOp(id).ends_with("_");
    bool computes =
        !node.isInput &&
        (isInPlace || (node.kind != OpKind::Copy && !graph.repeatsOperand(id)));
    if (computes && (isInPlace || !isOfConstants[side][id]))
      return std::min(table, id);
    tables[id] = computes && !isUniform(node) ? std::min(table, id) : table;
    firstTable = std::min(firstTable, tables[id]);
  }
  return firstTable;
}

/// Returns the first op that puts a value's elements in another order.
NodeId Blamer::findReordering(unsigned side, const Region &region) const {
  const Graph &graph = diff.graphs[side];
  for (NodeId id : region.ops) {
    const Node &node = graph.nodes[id];
    if (!graph.isRearranged(id) || graph.repeatsOperand(id))
      continue;
    const Node &read = graph.nodes[node.operands.front()];
    if (read.seen && read.seen->type == node.seen->type &&
        read.countElements() == node.countElements())
      return id;
  }
  return kNoNode;
}

static bool isCommutative(StringRef prim) {
  return any_of(
      ArrayRef<StringRef>{"add", "mul", "max", "min", "bitwise_"},
      [&](StringRef start) { return getBaseName(prim).starts_with(start); });
}

bool Blamer::isChanged(const Pair &pair) const {
  const plan::ProbeInfo &first = diff.graphs[0].getProbe(pair.nodes[0]),
                        &second = diff.graphs[1].getProbe(pair.nodes[1]);
  auto expected =
      map_to_vector<2>(diff.getNode(pair, 0).operands, [&](NodeId id) {
        const Pair *operand = diff.findPair(0, id);
        return operand ? operand->nodes[1] : kNoNode;
      });
  const auto &actual = diff.getNode(pair, 1).operands;
  if (first.op != second.op ||
      !std::is_permutation(expected.begin(), expected.end(), actual.begin(),
                           actual.end()))
    return false;
  if (!first.signature.empty() && !second.signature.empty() &&
      first.signature != second.signature)
    return true;
  return expected != actual &&
         !isCommutative(diff.graphs[1].getPrim(pair.nodes[1]));
}

static bool isOnOneLine(const plan::ProbeInfo &lhs,
                        const plan::ProbeInfo &rhs) {
  return lhs.line > 0 &&
         std::tie(lhs.file, lhs.line) == std::tie(rhs.file, rhs.line);
}

/// Autograd detaches what it saves, on many lines. If the second run has such
/// ops of its own on only one, they are the user's.
NodeId Blamer::findDetach() const {
  const Graph &graph = diff.graphs[1];
  NodeId found = kNoNode;
  for (NodeId id : diff.unpaired[1]) {
    const plan::ProbeInfo &probe = graph.getProbe(id);
    if (probe.isBackward || getBaseName(graph.getOp(id)) != "detach")
      continue;
    if (found != kNoNode && !isOnOneLine(graph.getProbe(found), probe))
      return kNoNode;
    found = std::min(found, id);
  }
  return found;
}

/// Takes a pair that differs, though the last pairs before it agree.
void Blamer::blameFirst(Pair &pair) const {
  pair.origin = pair.hasHiddenOperand ? Origin::Unknown : Origin::Own;
  if (!diff.graphs[0].knowsOps || !diff.graphs[1].knowsOps)
    return;
  Region regions[] = {findRegion(0, pair.nodes[0]),
                      findRegion(1, pair.nodes[1])};
  NodeId lacking = findSuspect(0, regions[0]),
         added = findSuspect(1, regions[1]);
  if (added == kNoNode && lacking == kNoNode) {
    // A watch's own op stands for writes through views, of which the last
    // counts.
    if (diff.graphs[1].getOp(pair.nodes[1]) == "sonde.view")
      pair.culprit =
          std::max(*max_element(diff.getNode(pair, 1).operands), kRoot + 1);
    // In a port, each run has transposes of its own.
    lacking = findReordering(0, regions[0]);
    added = findReordering(1, regions[1]);
    if ((added == kNoNode) == (lacking == kNoNode) ||
        diff.graphs[0].getOp(pair.nodes[0]) !=
            diff.graphs[1].getOp(pair.nodes[1]))
      return;
  }
  pair.origin = Origin::Unpaired;
  pair.stranger = added != kNoNode ? NodeRef{1, added} : NodeRef{0, lacking};
  if (added != kNoNode) {
    pair.culprit = added;
    return;
  }
  pair.isBlind = diff.getNode(pair, 1).operands.front() == kRoot;
  const Graph &graph = diff.graphs[0];
  if (detach != kNoNode && graph.getProbe(lacking).isBackward) {
    pair.culprit = detach;
    return;
  }
  // A line that ends one op early is at fault, and not the line that reads it.
  for (NodeId border : regions[0].borders) {
    NodeId partner = diff.findPair(0, border)->nodes[1];
    if (!graph.nodes[border].isInput &&
        is_contained(regions[1].borders, partner) &&
        isOnOneLine(graph.getProbe(border), graph.getProbe(lacking)))
      pair.culprit = partner;
  }
}

Origin Blamer::findLaterOrigin(const Pair &pair) const {
  if (pair.isRecomputed && pair.isExplained)
    return Origin::Inherited;
  if (isChanged(pair))
    return Origin::Changed;
  if (pair.isExplained)
    return Origin::Inherited;
  return pair.isRecomputed ? Origin::Own : Origin::Amplified;
}

void Blamer::run() {
  for (unsigned side : {0, 1}) {
    findInnocent(side);
    findConstants(side);
  }
  unsigned side = diff.getFlowSide();
  const Graph &graph = diff.graphs[side];
  // For each value, the largest error that reaches it, and where that began.
  std::vector<std::pair<double, NodeId>> wrong(graph.nodes.size(),
                                               {0, kNoNode});
  for (NodeId id = kRoot + 1; id < graph.nodes.size(); ++id) {
    for (NodeId operand : graph.nodes[id].operands)
      if (wrong[operand].second != kNoNode &&
          wrong[operand].first >= wrong[id].first)
        wrong[id] = wrong[operand];
    Pair *pair = diff.findPair(side, id);
    if (!pair || pair->comparison.outcome == Comparison::Unknown ||
        pair->comparison.outcome == Comparison::Undecided)
      continue;
    if (!pair->differs()) {
      wrong[id] = {0, kNoNode};
      continue;
    }
    pair->culprit = pair->nodes[1];
    pair->source = wrong[id].second;
    if (pair->source != kNoNode)
      pair->origin = findLaterOrigin(*pair);
    else if (pair->isExplained && pair->inherited > 0 &&
             pair->comparison.error.overall > pair->inherited / 30)
      pair->origin = Origin::Inherited;
    else
      blameFirst(*pair);
    wrong[id] = {pair->comparison.error.overall,
                 pair->source == kNoNode || pair->addsError() ? pair->culprit
                                                              : pair->source};
  }
  for (Missing &missing : diff.missing)
    if (missing.result.side == 0 && diff.graphs[1].knowsOps)
      missing.culprit =
          diff.graphs[0].getName(missing.result.id).starts_with("grad")
              ? detach
              : kNoNode;
}

void diff::findCulprits(Diff &diff) { Blamer(diff).run(); }
