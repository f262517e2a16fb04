//===- ControlContext.cpp - Where, and how often, an op runs --------------===//

#include "Analysis/Flow/ControlContext.h"
#include "Dialect/Trace/IR/Recording.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::flow;
using namespace sonde::rules;

ControlContext::ControlContext(const CallIndex &calls, RuleMatcher &rules)
    : calls(calls), rules(rules) {
  findDeviceFunctions();
  findKernelCallees();
  findRepeatedFunctions();
}

bool ControlContext::isInDeviceRegion(Operation *op) {
  while ((op = op->getParentOp()))
    if (rules.hasDeviceRegions(op))
      return true;
  return false;
}

bool ControlContext::isDeviceCode(Operation *op) {
  return isInDeviceRegion(op) ||
         (!deviceFunctions.empty() &&
          deviceFunctions.contains(getEnclosingFunction(op)));
}

void ControlContext::findDeviceFunctions() {
  llvm::SetVector<Operation *> onHost, onDevice;
  for (Operation *function : calls.getFunctions()) {
    ArrayRef<Operation *> callers = calls.getCallers(function);
    if (calls.hasUnknownCallers(function) || callers.empty())
      onHost.insert(function);
    for (Operation *call : callers) {
      if (isInDeviceRegion(call))
        onDevice.insert(function);
      else if (!getEnclosingFunction(call))
        onHost.insert(function);
    }
  }
  for (llvm::SetVector<Operation *> *reached : {&onHost, &onDevice})
    for (size_t i = 0; i < reached->size(); ++i)
      for (Operation *call : calls.getCalls((*reached)[i]))
        if (!isInDeviceRegion(call))
          reached->insert(calls.getCallee(call));
  for (Operation *function : onDevice)
    if (!onHost.contains(function))
      deviceFunctions.insert(function);
}

Operation *ControlContext::getKernel(Operation *op) {
  while ((op = op->getParentOp())) {
    if (rules.getRegionRole(op) == RegionRole::Kernel)
      return op;
    if (Operation *kernel = kernelCallees.lookup(op))
      return kernel;
  }
  return nullptr;
}

void ControlContext::findKernelCallees() {
  SmallVector<Operation *> pending;
  for (Operation *function : calls.getFunctions())
    llvm::append_range(pending, calls.getCallers(function));
  while (!pending.empty()) {
    Operation *call = pending.pop_back_val();
    Operation *kernel = getKernel(call);
    if (kernel &&
        kernelCallees.try_emplace(calls.getCallee(call), kernel).second)
      llvm::append_range(pending, calls.getCalls(calls.getCallee(call)));
  }
}

Block *ControlContext::getCycle(Block *block) {
  Region *region = block->getParent();
  if (!region->hasOneBlock() && scannedRegions.insert(region).second)
    for (auto component = llvm::scc_begin(region); !component.isAtEnd();
         ++component)
      if (component.hasCycle())
        for (Block *member : *component)
          cycles[member] = component->front();
  return cycles.lookup(block);
}

bool ControlContext::isLoopExit(Operation *branch) {
  Block *cycle = getCycle(branch->getBlock());
  return cycle && llvm::any_of(branch->getSuccessors(), [&](Block *successor) {
           return getCycle(successor) != cycle;
         });
}

Operation *ControlContext::getLocalLoop(Operation *op) {
  for (; op->getParentOp() && !isFunction(op); op = op->getParentOp()) {
    if (op->getDiscardableAttr(trace::kRepeatedAttrName))
      return op;
    if (Block *cycle = getCycle(op->getBlock()))
      return &cycle->back();
    Operation *parent = op->getParentOp();
    auto branch = dyn_cast<RegionBranchOpInterface>(parent);
    if (isa<LoopLikeOpInterface>(parent) ||
        rules.getRegionRole(parent) == RegionRole::Loop ||
        (branch &&
         branch.isRepetitiveRegion(op->getParentRegion()->getRegionNumber())))
      return parent;
  }
  return nullptr;
}

Operation *ControlContext::getLoop(Operation *op) {
  if (Operation *loop = getLocalLoop(op))
    return loop;
  return repeatedFunctions.lookup(getEnclosingFunction(op));
}

void ControlContext::findRepeatedFunctions() {
  // Visit each function after all its callers. Those that are never ready are
  // recursive, or are called from one that is.
  DenseMap<Operation *, size_t> callsLeft;
  SmallVector<Operation *> ready;
  auto isHostCall = [&](Operation *call) { return !isDeviceCode(call); };
  for (Operation *function : calls.getFunctions()) {
    callsLeft[function] =
        llvm::count_if(calls.getCallers(function), getEnclosingFunction);
    if (callsLeft[function] == 0)
      ready.push_back(function);
  }
  auto visit = [&](Operation *function) {
    for (Operation *call :
         llvm::make_filter_range(calls.getCallers(function), isHostCall))
      if (Operation *loop = getLoop(call))
        repeatedFunctions.try_emplace(function, loop);
  };
  while (!ready.empty()) {
    Operation *function = ready.pop_back_val();
    visit(function);
    for (Operation *call : calls.getCalls(function))
      if (--callsLeft[calls.getCallee(call)] == 0)
        ready.push_back(calls.getCallee(call));
  }

  for (Operation *function : calls.getFunctions()) {
    if (callsLeft[function] == 0)
      continue;
    visit(function);
    for (Operation *call : calls.getCallers(function))
      if (callsLeft.lookup(getEnclosingFunction(call)) != 0)
        repeatedFunctions.try_emplace(function, call);
  }
}
