//===- ValueFlow.cpp - Where control flow passes values on ----------------===//

#include "Analysis/Flow/ValueFlow.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::flow;
using namespace sonde::rules;

static MutableArrayRef<OpOperand> getUses(OperandRange operands) {
  return {operands.getBase(), operands.size()};
}

/// Returns the terminators that leave `region`.
static SmallVector<Operation *, 1> getExits(Region &region) {
  SmallVector<Operation *, 1> exits;
  for (Block &block : region)
    if (block.mightHaveTerminator() && block.hasNoSuccessors())
      exits.push_back(&block.back());
  return exits;
}

ValueFlow::ValueFlow(Operation *root, RuleMatcher &rules) : calls(root) {
  root->walk([&](Operation *op) {
    if (op->getNumSuccessors() != 0)
      addBranch(op);
    if (op->getNumRegions() == 0)
      return;
    if (rules.isLoop(op))
      loops.insert(op);
    if (auto branch = dyn_cast<RegionBranchOpInterface>(op)) {
      RegionBranchSuccessorMapping mapping;
      branch.getSuccessorOperandInputMapping(mapping);
      // The mapping is unordered, but each use has its own list of edges.
      for (auto &[use, inputs] : mapping)
        for (Value input : inputs)
          addEdge(*use, Edge::Local, input);
    } else if (isFunction(op)) {
      addFunction(op);
    } else if (std::optional<RegionRole> role = rules.getRegionRole(op)) {
      addRegionsByRule(op, *role);
    }
  });
  for (Value target : targets)
    if (Operation *op = target.getDefiningOp();
        op && !computedResults.contains(op))
      llvm::copy_if(op->getResults(), std::back_inserter(computedResults[op]),
                    [&](Value result) { return !isForwardedTo(result); });
}

ValueRange ValueFlow::getComputedResults(Operation *op) const {
  auto entry = computedResults.find(op);
  if (entry == computedResults.end())
    return op->getResults();
  return entry->second;
}

ArrayRef<ValueFlow::Edge> ValueFlow::getEdges(OpOperand &use) const {
  auto entry = edges.find(&use);
  return entry == edges.end() ? ArrayRef<Edge>() : entry->second;
}

void ValueFlow::addEdge(OpOperand &use, Edge::Kind kind, Value target) {
  edges[&use].push_back({kind, target});
  targets.insert(target);
}

/// Pairs the two lists from their ends: what an op adds, such as a condition
/// or a counter, comes first.
void ValueFlow::addEdges(MutableArrayRef<OpOperand> uses, Edge::Kind kind,
                         ValueRange targets) {
  size_t count = std::min(uses.size(), targets.size());
  for (auto [use, target] :
       llvm::zip_equal(uses.take_back(count), targets.take_back(count)))
    addEdge(use, kind, target);
}

void ValueFlow::addBranch(Operation *op) {
  auto branch = dyn_cast<BranchOpInterface>(op);
  for (auto [index, successor] : llvm::enumerate(op->getSuccessors())) {
    if (branch) {
      addEdges(
          getUses(branch.getSuccessorOperands(index).getForwardedOperands()),
          Edge::Local, successor->getArguments());
      continue;
    }
    for (OpOperand &use : op->getOpOperands())
      for (Value argument : successor->getArguments())
        if (argument.getType() == use.get().getType())
          addEdge(use, Edge::Local, argument);
  }
}

void ValueFlow::addRegionsByRule(Operation *op, RegionRole role) {
  if (role == RegionRole::Shards) {
    addEdges(op->getOpOperands(), Edge::Local, op->getRegion(0).getArguments());
    for (Operation *exit : getExits(op->getRegion(0)))
      addEdges(exit->getOpOperands(), Edge::Local, op->getResults());
  }
  if (role != RegionRole::Branch && role != RegionRole::Loop)
    return;
  size_t count = op->getNumResults();
  auto forward = [&](Operation *from) {
    MutableArrayRef<OpOperand> uses = from->getOpOperands().take_back(count);
    // A region that yields other types computes the condition.
    if (!llvm::equal(from->getOperands().take_back(count).getTypes(),
                     op->getResultTypes()))
      return;
    addEdges(uses, Edge::Local, op->getResults());
    if (role == RegionRole::Loop)
      for (Region &region : op->getRegions())
        addEdges(uses, Edge::Local, region.getArguments());
  };
  if (role == RegionRole::Loop)
    forward(op);
  for (Region &region : op->getRegions())
    for (Operation *exit : getExits(region))
      forward(exit);
}

void ValueFlow::addFunction(Operation *function) {
  Region &body = function->getRegion(0);
  if (body.empty())
    return;
  SmallVector<Operation *, 1> exits = getExits(body);
  for (Operation *call : calls.getCallers(function)) {
    OperandRange arguments = CallIndex::getArguments(call);
    if (arguments.size() == body.getNumArguments())
      addEdges(getUses(arguments), Edge::Call, body.getArguments());
    for (Operation *exit : exits)
      addEdges(exit->getOpOperands(), Edge::Return, call->getResults());
  }
}
