//===- StaleProbes.cpp - Probes that were left behind ---------------------===//

#include "Analysis/Plan/StaleProbes.h"
#include "Analysis/Plan/ProbeData.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace sonde::plan;
using sonde::trace::DebugOp;

static bool hasPostProbe(Operation *op) {
  return llvm::any_of(op->getUsers(), [&](Operation *user) {
    auto probe = dyn_cast<DebugOp>(user);
    return probe && llvm::is_contained(probe.getOutputs(), op->getResult(0));
  });
}

/// Returns the ops whose results only probes use, and ops like them.
static SetVector<Operation *> findUnused(Operation *root) {
  SetVector<Operation *> unused;
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    auto isUnneeded = [&](Operation *user) {
      return isPartOfProbe(user) || unused.contains(user);
    };
    if (op->getNumResults() > 0 && llvm::all_of(op->getUsers(), isUnneeded) &&
        isMemoryEffectFree(op))
      unused.insert(op);
  });
  return unused;
}

/// An op that was never used is worth watching, so there has to be a sign of a
/// copy: an op of its kind with no probe, at its location or in a loop of
/// tiles.
static DenseMap<Operation *, Operation *> findCopied(Operation *root) {
  SetVector<Operation *> unused = findUnused(root);
  unused.remove_if([](Operation *op) { return !hasPostProbe(op); });
  DenseMap<Operation *, Operation *> copied;
  if (unused.empty())
    return copied;

  Location anywhere = UnknownLoc::get(root->getContext());
  DenseMap<std::pair<OperationName, Location>, Operation *> copies;
  root->walk([&](Operation *op) {
    if (op->use_empty() || hasPostProbe(op) || !isa<linalg::LinalgOp>(op))
      return;
    if (op->getLoc() != anywhere)
      copies[{op->getName(), op->getLoc()}] = op;
    if (op->getParentOfType<LoopLikeOpInterface>())
      copies[{op->getName(), anywhere}] = op;
  });
  for (Operation *op : unused)
    for (Location loc : {anywhere, op->getLoc()})
      if (Operation *copy = copies.lookup({op->getName(), loc}))
        copied[op] = copy;
  return copied;
}

static void dropInput(DebugOp probe, size_t index) {
  size_t position = probe.getOutputs().size() + index;
  probe->eraseOperand(position);
  probe.removeInputExprsAttr();
  if (ArrayAttr variables = probe.getVariablesAttr()) {
    SmallVector<Attribute> kept(variables.getValue());
    kept.erase(kept.begin() + position);
    probe.setVariablesAttr(ArrayAttr::get(probe.getContext(), kept));
  }
}

void sonde::plan::dropStaleProbes(Operation *root) {
  DenseMap<Operation *, Operation *> copied = findCopied(root);
  if (copied.empty())
    return;
  auto getCopy = [&](Value value) {
    return copied.lookup(value.getDefiningOp());
  };
  SetVector<Operation *> stale;
  root->walk([&](DebugOp probe) {
    if (!probe.getOutputs().empty() && getCopy(probe.getOutputs()[0])) {
      InFlightDiagnostic diag = emitWarning(probe.getLoc())
                                << "probe '" << probe.getName().str()
                                << "' is dropped: it watches a '"
                                << probe.getTarget()
                                << "' that the program no longer uses";
      diag.attachNote(getCopy(probe.getOutputs()[0])->getLoc())
          << "this copy has taken its place; to watch that, insert the probes "
             "after the pass that made it";
      stale.insert(probe);
      Operation *before = probe.getOutputs()[0].getDefiningOp()->getPrevNode();
      if (auto pre = dyn_cast_or_null<DebugOp>(before);
          pre && pre.getPhase() == sonde::trace::Phase::Pre &&
          pre.getTarget() == probe.getTarget())
        stale.insert(pre);
      return;
    }
    for (size_t index = probe.getInputs().size(); index-- > 0;)
      if (getCopy(probe.getInputs()[index]))
        dropInput(probe, index);
  });
  for (Operation *probe : stale)
    probe->erase();
}
