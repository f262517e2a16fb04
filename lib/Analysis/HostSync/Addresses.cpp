//===- Addresses.cpp - The integers that stand for a buffer ---------------===//

#include "Analysis/HostSync/Addresses.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace sonde;

bool host_sync::takesAddress(Operation *op) {
  StringRef name = op->getName().getStringRef();
  return name == "memref.extract_aligned_pointer_as_index" ||
         name == "llvm.ptrtoint" || name == "llvm.ptrtoaddr";
}

bool host_sync::makesPointer(Operation *op) {
  return op->getName().getStringRef() == "llvm.inttoptr";
}

/// LLVM works out a size as the address of an element after the null pointer.
static bool isSizeOf(Operation *op) {
  Operation *element = op->getOperand(0).getDefiningOp();
  return element && element->getName().getStringRef() == "llvm.getelementptr" &&
         matchPattern(element->getOperand(0), m_Constant());
}

DenseSet<Value> host_sync::findAddresses(Operation *root,
                                         const flow::ValueFlow &flow) {
  DenseSet<Value> addresses;
  SmallVector<Value> pending;
  auto add = [&](Value value) {
    if (value.getType().isIntOrIndex() && !value.getType().isInteger(1) &&
        addresses.insert(value).second)
      pending.push_back(value);
  };
  root->walk([&](Operation *op) {
    if (takesAddress(op) && !isSizeOf(op))
      add(op->getResult(0));
  });
  while (!pending.empty()) {
    for (OpOperand &use : pending.pop_back_val().getUses()) {
      for (const flow::ValueFlow::Edge &edge : flow.getEdges(use))
        add(edge.target);
      Operation *user = use.getOwner();
      if (user->getNumRegions() == 0 && isMemoryEffectFree(user))
        llvm::for_each(user->getResults(), add);
    }
  }
  return addresses;
}
