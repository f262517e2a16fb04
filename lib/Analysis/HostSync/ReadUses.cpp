//===- ReadUses.cpp - What a value read from the device decides -----------===//

#include "Analysis/HostSync/ReadUses.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::flow;
using namespace sonde::rules;
using namespace sonde::host_sync;
using trace::SyncKind;

static size_t getRank(SyncKind kind) {
  static constexpr SyncKind order[] = {SyncKind::LoopBound, SyncKind::Branch,
                                       SyncKind::DynamicShape,
                                       SyncKind::Assert};
  return llvm::find(order, kind) - std::begin(order);
}

static std::optional<SyncKind> classify(OpOperand &use, ControlContext &control,
                                        RuleMatcher &rules) {
  Operation *user = use.getOwner();
  for (const OpRule *rule : rules.match(user)) {
    if (!rule->uses ||
        !llvm::is_contained(selectValues(user, rule->operands), use.get()) ||
        control.isDeviceCode(user))
      continue;
    if (rule->uses == SyncKind::Branch && control.isLoopExit(user))
      return SyncKind::LoopBound;
    return rule->uses;
  }
  return std::nullopt;
}

DenseMap<Operation *, ReadUse>
host_sync::findReadUses(ArrayRef<Operation *> reads, const ValueFlow &flow,
                        const PlacementAnalysis &placement,
                        ControlContext &control, RuleMatcher &rules) {
  // Walk forward from all reads at once, keeping the edges reversed.
  llvm::SetVector<Value> reached;
  DenseMap<Value, SmallVector<Value, 2>> computedFrom;
  SmallVector<std::pair<Value, ReadUse>> sinks;
  for (Operation *read : reads)
    reached.insert_range(read->getResults());
  for (size_t i = 0; i < reached.size(); ++i) {
    Value value = reached[i];
    auto reach = [&](Value target) {
      if (placement.getOrigin(target))
        return;
      reached.insert(target);
      computedFrom[target].push_back(value);
    };
    for (OpOperand &use : value.getUses()) {
      std::optional<SyncKind> kind = classify(use, control, rules);
      if (kind)
        sinks.push_back({value, {*kind, use.getOwner()}});
      ArrayRef<ValueFlow::Edge> edges = flow.getEdges(use);
      for (const ValueFlow::Edge &edge : edges)
        reach(edge.target);
      Operation *user = use.getOwner();
      // A branch's results depend on its condition, as a flag for `break` does.
      if (edges.empty() &&
          (user->getNumRegions() == 0 || isa<trace::SymbolOp>(user) ||
           kind == SyncKind::Branch))
        llvm::for_each(user->getResults(), reach);
    }
  }

  // Walk back from each use, weightiest first, so each value is marked once.
  llvm::stable_sort(sinks, [](const auto &lhs, const auto &rhs) {
    return getRank(lhs.second.kind) < getRank(rhs.second.kind);
  });
  DenseSet<Value> marked;
  DenseMap<Operation *, ReadUse> uses;
  for (auto [sink, use] : sinks) {
    SmallVector<Value> stack = {sink};
    while (!stack.empty()) {
      Value value = stack.pop_back_val();
      if (!marked.insert(value).second)
        continue;
      if (Operation *op = value.getDefiningOp())
        uses.try_emplace(op, use);
      llvm::append_range(stack, computedFrom.lookup(value));
    }
  }
  return uses;
}
