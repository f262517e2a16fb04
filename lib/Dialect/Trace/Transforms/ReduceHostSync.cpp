//===- ReduceHostSync.cpp - Removes the syncs that are safe to remove -----===//

#include "Analysis/HostSync/Explanations.h"
#include "Analysis/HostSync/HostSyncFlags.h"
#include "Analysis/HostSync/Waivers.h"
#include "Dialect/Trace/Transforms/PassState.h"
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
using namespace sonde::flow;
using namespace sonde::rules;
using namespace sonde::host_sync;

/// Returns the ops whose tensors are on the host and are needed there: they are
/// stated to be, or lead to an op that would be a sync if they were not.
static DenseSet<Operation *> findTensorsReadByHost(Operation *root,
                                                   SyncAnalysis &analysis) {
  auto isHostTensor = [&](Value value) {
    return analysis.rules.getTypeRole(value.getType()) != TypeRole::Scalar &&
           !analysis.getPlacement().getOrigin(value);
  };
  DenseMap<Value, SmallVector<Value, 2>> computedFrom;
  llvm::SetVector<Value> reached;
  root->walk([&](Operation *op) {
    Operation *callee = analysis.flow.getCallIndex().getCallee(op);
    // An external function may well read what it is given.
    bool mayRead = (analysis.rules.maySync(op) ||
                    (callee && callee->getRegion(0).empty())) &&
                   !analysis.control.isDeviceCode(op);
    for (OpOperand &use : op->getOpOperands()) {
      if (!isHostTensor(use.get()))
        continue;
      if (mayRead || analysis.getPlacement().getStatedPlacement(use.get()))
        reached.insert(use.get());
      for (const ValueFlow::Edge &edge : analysis.flow.getEdges(use)) {
        computedFrom[edge.target].push_back(use.get());
        if (analysis.getPlacement().getStatedPlacement(edge.target))
          reached.insert(edge.target);
      }
      for (Operation *user = op; user && !isFunction(user);
           user = user->getParentOp())
        for (Value result : analysis.flow.getComputedResults(user))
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

namespace {
struct ReduceHostSyncPass
    : trace::impl::ReduceHostSyncPassBase<ReduceHostSyncPass> {
  using Base::Base;
  void runOnOperation() override;

  PassState<RuleSet> loadedRules;
};
} // namespace

void ReduceHostSyncPass::runOnOperation() {
  HostSyncOptions options{ruleFiles,    waiverFiles,   targetCases,
                          libraryPaths, moveCpuTraces, externalResults,
                          readSources,  sourceRoot};
  RuleSet *rules = loadedRules.get(
      [&] { return RuleSet::load(&getContext(), ruleFiles, targetCases); });
  FailureOr<Waivers> waivers = Waivers::load(&getContext(), options);
  if (!rules || failed(waivers) || failed(waivers->addProgram(getOperation())))
    return signalPassFailure();

  SyncAnalysis analysis(getOperation(), *rules, options);
  SmallVector<SyncSite> sites = analysis.findSites();
  std::vector<HostSync> syncs = explainSyncs(sites, analysis, libraryPaths);
  SmallVector<tensor::ExtractOp> reads;
  for (auto [site, sync] : llvm::zip_equal(sites, syncs))
    if (auto read = dyn_cast<tensor::ExtractOp>(site.op);
        read && !waivers->waive(sync, read))
      reads.push_back(read);
  ReadLifter lifter(maxArmOps, findTensorsReadByHost(getOperation(), analysis));

  // A read that moves out of one loop may move out of the next.
  for (size_t i = 0; i < reads.size(); ++i)
    (void)lifter.lift(reads[i], reads);
}
