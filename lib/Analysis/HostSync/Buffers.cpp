//===- Buffers.cpp - The buffers that device code uses --------------------===//

#include "Analysis/HostSync/Buffers.h"
#include "Support/Walks.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "sonde/Dialect/Trace/IR/TraceOps.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::host_sync;

bool host_sync::isUnmappedParallel(Operation *op, rules::RuleMatcher &rules) {
  StringRef name = op->getName().getStringRef();
  return (name == "scf.parallel" || name == "affine.parallel") &&
         !rules.hasDeviceRegions(op);
}

/// An op that does not list its effects may have any.
static bool mayWrite(OpOperand &use) {
  Operation *op = use.getOwner();
  if (auto withInits = dyn_cast<DestinationStyleOpInterface>(op))
    return withInits.isDpsInit(&use);
  return !isa<MemoryEffectOpInterface>(op) ||
         hasEffect<MemoryEffects::Write>(op, use.get());
}

static bool isOnlyRead(Value buffer) {
  return !buffer.use_empty() &&
         llvm::all_of(buffer.getUses(), [](OpOperand &use) {
           return !mayWrite(use) &&
                  llvm::all_of(llvm::make_filter_range(
                                   use.getOwner()->getResults(), isBuffer),
                               isOnlyRead);
         });
}

void Buffers::addRegions(Operation *op, Use &use) const {
  op->walk([&](Operation *inner) {
    for (OpOperand &operand : inner->getOpOperands()) {
      if (!isBuffer(operand.get()) || isa<trace::DebugOp>(inner))
        continue;
      SetVector<Value> buffers;
      buffers.insert(operand.get());
      for (size_t next = 0; next < buffers.size(); ++next) {
        Value buffer = buffers[next];
        if (op->isAncestor(buffer.getParentRegion()->getParentOp()))
          buffers.insert_range(getSources(buffer));
        else
          (mayWrite(operand) ? use.written : use.read).insert(buffer);
      }
    }
  });
}

/// `kernel` is null where it cannot be seen.
void Buffers::addLaunch(Operation *op, Operation *kernel, Use &use) const {
  ValueRange parameters;
  if (kernel && flow::isFunction(kernel) && !kernel->getRegion(0).empty())
    parameters = kernel->getRegion(0).getArguments();
  // Both lists have other values too, but the buffers are in one order.
  SmallVector<Value> inside = llvm::filter_to_vector(parameters, isBuffer);
  for (auto [index, buffer] :
       llvm::enumerate(llvm::filter_to_vector(op->getOperands(), isBuffer)))
    (index < inside.size() && isOnlyRead(inside[index]) ? use.read
                                                        : use.written)
        .insert(buffer);
}

Buffers::Buffers(Operation *root, const flow::ValueFlow &flow,
                 rules::RuleMatcher &rules)
    : flow(flow), rules(rules) {
  bool hasBuffers = false;
  root->walk([&](Operation *op) {
    if (Attribute name =
            op->getNumResults() > 0 ? rules.getGlobal(op) : nullptr)
      llvm::append_range(globals[name], op->getResults());
    for (OpOperand &use : op->getOpOperands()) {
      if (!isBuffer(use.get()))
        continue;
      hasBuffers = true;
      for (const flow::ValueFlow::Edge &edge : flow.getEdges(use))
        if (edge.kind == flow::ValueFlow::Edge::Local)
          forwarded[edge.target].push_back(use.get());
    }
  });
  if (!hasBuffers)
    return;

  SymbolTableCollection tables;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    bool isDeviceCode = rules.hasDeviceRegions(op);
    auto name = op->getAttrOfType<SymbolRefAttr>("kernel");
    Operation *callee = flow.getCallIndex().getCallee(op);
    Use use;
    if (name || (callee && rules.hasDeviceRegions(callee))) {
      Operation *table = op->getParentWithTrait<OpTrait::SymbolTable>();
      bool isInSight = name && table && root->isAncestor(table);
      use.isKernel = true;
      addLaunch(op, isInSight ? tables.lookupSymbolIn(table, name) : callee,
                use);
    } else if ((isDeviceCode && !flow::isFunction(op)) ||
               isUnmappedParallel(op, rules)) {
      use.isKernel = rules.getRegionRole(op) == rules::RegionRole::Kernel;
      addRegions(op, use);
    }
    if (!use.read.empty() || !use.written.empty())
      uses[op] = std::move(use);
    return isDeviceCode ? WalkResult::skip() : WalkResult::advance();
  });
}

const Buffers::Use *Buffers::findUse(Operation *op) const {
  const auto *entry = uses.find(op);
  return entry == uses.end() ? nullptr : &entry->second;
}

SmallVector<Value, 2> Buffers::getSources(Value buffer) const {
  SmallVector<Value, 2> sources;
  if (auto entry = forwarded.find(buffer); entry != forwarded.end())
    llvm::append_range(sources, entry->second);
  Operation *op = buffer.getDefiningOp();
  if (op && isMemoryEffectFree(op) && op->getNumRegions() == 0)
    llvm::append_range(sources,
                       llvm::make_filter_range(op->getOperands(), isBuffer));
  return sources;
}

ArrayRef<Value> Buffers::getGlobalReads(Operation *op) const {
  auto entry =
      globals.empty() ? globals.end() : globals.find(rules.getGlobal(op));
  return entry == globals.end() ? ArrayRef<Value>() : entry->second;
}
