//===- ReduceHostSync.cpp - Removes the syncs that are safe to remove -----===//

#include "Analysis/SyncSites.h"
#include "Dialect/Trace/Transforms/ReadLifting.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/BuiltinOps.h"
#include "sonde/Dialect/Trace/Transforms/Passes.h"

namespace sonde::trace {
#define GEN_PASS_DEF_REDUCEHOSTSYNCPASS
#include "sonde/Dialect/Trace/Transforms/Passes.h.inc"
} // namespace sonde::trace

using namespace mlir;
using namespace sonde;
using namespace sonde::trace;

/// Returns the ops whose tensors are on the host and lead to an op that would
/// be a sync if they were not.
static DenseSet<Operation *> findTensorsReadByHost(Operation *root,
                                                   SyncAnalysis &analysis) {
  auto isHostTensor = [&](Value value) {
    return analysis.rules.getTypeRole(value.getType()) != TypeRole::Scalar &&
           !analysis.getPlacement().getOrigin(value);
  };
  DenseMap<Value, SmallVector<Value, 2>> computedFrom;
  llvm::SetVector<Value> reached;
  root->walk([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands()) {
      if (!isHostTensor(use.get()))
        continue;
      if (analysis.rules.maySync(op) && !analysis.control.isDeviceCode(op))
        reached.insert(use.get());
      for (const ValueFlow::Edge &edge : analysis.flow.getEdges(use))
        computedFrom[edge.target].push_back(use.get());
      for (Operation *user = op; user && !isFunction(user);
           user = user->getParentOp())
        for (Value result : user->getResults())
          if (!analysis.flow.isForwardedTo(result))
            computedFrom[result].push_back(use.get());
    }
  });

  DenseSet<Operation *> ops;
  for (size_t i = 0; i < reached.size(); ++i) {
    if (!isHostTensor(reached[i]))
      continue;
    ops.insert(reached[i].getDefiningOp());
    reached.insert_range(computedFrom.lookup(reached[i]));
  }
  return ops;
}

static bool isWaived(Operation *op) {
  for (; op; op = op->getParentOp())
    if (op->getDiscardableAttr(TraceDialect::kAllowSyncAttrName))
      return true;
  return false;
}

namespace {
struct ReduceHostSyncPass
    : trace::impl::ReduceHostSyncPassBase<ReduceHostSyncPass> {
  using Base::Base;
  void runOnOperation() override;
};
} // namespace

void ReduceHostSyncPass::runOnOperation() {
  FailureOr<RuleSet> rules = RuleSet::load(&getContext(), ruleFiles);
  if (failed(rules))
    return signalPassFailure();

  HostSyncOptions options;
  SyncAnalysis analysis(getOperation(), *rules, options);
  SmallVector<tensor::ExtractOp> reads;
  for (const SyncSite &site : analysis.findSites())
    if (auto read = dyn_cast<tensor::ExtractOp>(site.op);
        read && !isWaived(read))
      reads.push_back(read);
  ReadLifter lifter(maxArmOps, findTensorsReadByHost(getOperation(), analysis));

  // A read that moves out of one loop may move out of the next.
  for (size_t i = 0; i < reads.size(); ++i)
    (void)lifter.lift(reads[i], reads);
}
