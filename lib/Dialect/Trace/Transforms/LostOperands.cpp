//===- LostOperands.cpp - What cannot be observed after an op -------------===//

#include "Dialect/Trace/Transforms/LostOperands.h"
#include "Support/Walks.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "sonde/Dialect/Trace/IR/TraceOps.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::trace;
using namespace sonde::flow;

/// Returns true if `op` itself may free a buffer that was not allocated inside
/// `scope`. Calls of the functions that `calls` knows are left aside.
static bool freesOuterBuffer(Operation *op, Operation *scope,
                             const CallIndex &calls) {
  auto isOuter = [&](Value buffer) {
    Value whole = skipViews(buffer);
    Operation *maker = whole.getDefiningOp();
    return !maker || !scope->isProperAncestor(maker) ||
           !hasEffect<MemoryEffects::Allocate>(maker, whole);
  };
  Operation *callee = calls.getCallee(op);
  bool isOpaque = (isa<CallOpInterface>(op) || !op->isRegistered()) &&
                  (!callee || callee->getRegion(0).empty());
  return llvm::any_of(op->getOperands(), [&](Value operand) {
    return isBuffer(operand) && isOuter(operand) &&
           (isOpaque || hasEffect<MemoryEffects::Free>(op, operand));
  });
}

void LostOperands::findFreeingFunctions() {
  calls.emplace(root);
  SmallVector<Operation *> worklist;
  auto add = [&](Operation *function) {
    if (function && freeingFunctions.insert(function).second)
      worklist.push_back(function);
  };
  root->walk([&](Operation *op) {
    Operation *function = getEnclosingFunction(op);
    if (function && freesOuterBuffer(op, function, *calls))
      add(function);
  });
  while (!worklist.empty())
    for (Operation *call : calls->getCallers(worklist.pop_back_val()))
      add(getEnclosingFunction(call));
}

bool LostOperands::mayFreeOuterBuffers(Operation *op) {
  if (!calls)
    findFreeingFunctions();
  return containsOp(op, [&](Operation *nested) {
    return freeingFunctions.contains(calls->getCallee(nested)) ||
           freesOuterBuffer(nested, op, *calls);
  });
}

/// Returns true for a buffer that a valid program cannot have freed in `op`.
static bool isAliveAfter(Operation *op, Value buffer) {
  Value whole = skipViews(buffer);
  if (isa_and_nonnull<memref::AllocaOp, memref::GetGlobalOp>(
          whole.getDefiningOp()))
    return true;
  auto isLater = [&](Operation *user) {
    return !isa<DebugOp>(user) && user->getBlock() == op->getBlock() &&
           !isMemoryEffectFree(user) && op->isBeforeInBlock(user);
  };
  return llvm::any_of(buffer.getUsers(), isLater) ||
         llvm::any_of(whole.getUsers(), isLater);
}

bool LostOperands::isLost(Operation *op, Value operand) {
  if (isa<UnrankedTensorType>(operand.getType()))
    return op->isRegistered() && !isa<SymbolOp>(op) &&
           (isa<CallOpInterface>(op) || op->getNumRegions() > 0 ||
            isa<DestinationStyleOpInterface>(op));
  if (!isBuffer(operand))
    return false;
  if (hasEffect<MemoryEffects::Free>(op, operand))
    return true;
  bool isPlain = isa<MemoryEffectOpInterface>(op) && !isa<CallOpInterface>(op);
  return !isPlain && mayFreeOuterBuffers(op) && !isAliveAfter(op, operand);
}
