//===- SharedValues.cpp - What an op read and gave in both runs -----------===//

#include "Verdict/Diff/SharedValues.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;
using namespace sonde;
using namespace sonde::diff;

/// Returns the value of a pair as run `side` stores it.
static std::optional<SharedValue> share(const Diff &diff, const Pair &pair,
                                        unsigned side,
                                        std::deque<Dump> &dumps) {
  const std::optional<record::Observation> &seen =
      diff.getNode(pair, side).seen;
  if (!seen || seen->type->isComplex() ||
      pair.comparison.basis != Comparison::Elements ||
      pair.comparison.outcome == Comparison::Unknown ||
      !pair.alignment[side].isPlain())
    return std::nullopt;
  SharedValue shared{seen->shape, {}};
  for (unsigned run : {0, 1}) {
    std::optional<Dump> dump = diff.graphs[run].openDump(pair.nodes[run]);
    if (!dump)
      return std::nullopt;
    shared.at[run != side] = [&elements = dumps.emplace_back(std::move(*dump)),
                              &layout = pair.alignment[run]](int64_t position) {
      return elements[layout.locate(position)];
    };
  }
  return shared;
}

/// Returns true if the last values with partners before `id` are all `allowed`.
static bool readsOnly(Diff &diff, unsigned side, NodeId id,
                      ArrayRef<NodeId> allowed) {
  constexpr size_t kMaxNodes = 64;
  SmallSetVector<NodeId, 16> reached;
  reached.insert_range(diff.graphs[side].nodes[id].operands);
  for (size_t next = 0; next < reached.size(); ++next) {
    NodeId source = reached[next];
    if (source == kRoot || is_contained(allowed, source))
      continue;
    const Pair *pair = diff.findPair(side, source);
    if (next == kMaxNodes || (pair && pair->comparison.error.overall > 0))
      return false;
    if (!pair)
      reached.insert_range(diff.graphs[side].nodes[source].operands);
  }
  return true;
}

std::optional<Recomputation> diff::gatherValues(Diff &diff, const Pair &pair,
                                                unsigned side,
                                                std::deque<Dump> &dumps) {
  const Graph &graph = diff.graphs[side];
  const Node &node = diff.getNode(pair, side);
  std::optional<SharedValue> result = share(diff, pair, side, dumps);
  if (!result || node.isInput)
    return std::nullopt;
  Recomputation op{
      getFunction(graph.getProbe(pair.nodes[side]), node.value),
      {},
      std::move(*result),
      {graph.getMagnitude(pair.nodes[side]).typical,
       diff.graphs[1 - side].getMagnitude(pair.nodes[1 - side]).typical},
      pair.comparison.position,
      pair.comparison.lostPosition};
  SmallVector<NodeId> partners;
  for (NodeId operand : node.operands) {
    NodeId source = operand;
    while (!diff.findPair(side, source) && graph.isRearranged(source))
      source = graph.nodes[source].operands[0];
    const Pair *found = diff.findPair(side, source);
    std::optional<SharedValue> value;
    if (!found || !(value = share(diff, *found, side, dumps)))
      return std::nullopt;
    // A view has the same elements, and a cast the same shape.
    const Node &read = graph.nodes[operand], &made = graph.nodes[source];
    if (read.seen && haveSameHash(*read.seen, *made.seen))
      value->shape = read.seen->shape;
    op.operands.push_back(std::move(*value));
    partners.push_back(found->nodes[1 - side]);
    const record::ElementType *type = diff.getNode(*found, 1 - side).seen->type;
    if (getRounding(type) > getRounding(op.coarsestOperand))
      op.coarsestOperand = type;
  }
  if (!readsOnly(diff, 1 - side, pair.nodes[1 - side], partners))
    return std::nullopt;
  return op;
}
