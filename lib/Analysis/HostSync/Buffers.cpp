//===- Buffers.cpp - The buffers that device code uses --------------------===//

#include "Analysis/HostSync/Buffers.h"
#include "Analysis/HostSync/Addresses.h"
#include "Support/Walks.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "sonde/Dialect/Trace/IR/TraceOps.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::host_sync;

/// In the LLVM dialect, pointers and the structs that hold them are the
/// buffers.
bool Buffers::isMemory(Value value) const {
  StringRef dialect = value.getType().getDialect().getNamespace();
  return isBuffer(value) || dialect == "llvm" || dialect == "ptr" ||
         isAddress(value);
}

SmallVector<Value> Buffers::selectMemory(ValueRange values) const {
  return llvm::filter_to_vector(values,
                                [&](Value value) { return isMemory(value); });
}

bool Buffers::passesAddressTo(Value result) const {
  return isAddress(result) || makesPointer(result.getDefiningOp());
}

static bool computesElements(Operation *loop) {
  StringRef name = loop->getName().getStringRef();
  if (name != "scf.parallel" && name != "affine.parallel")
    return false;
  // Anything else that has an effect, such as a print, is the host's.
  return !containsOp(loop, [](Operation *op) {
    return op->getNumRegions() == 0 && !isa<trace::DebugOp>(op) &&
           !op->hasTrait<OpTrait::IsTerminator>() && !isMemoryEffectFree(op) &&
           llvm::none_of(op->getOperands(), isBuffer) &&
           llvm::none_of(op->getResults(), isBuffer);
  });
}

/// An op that does not list its effects may have any, and so may whatever gets
/// the address as a number.
static bool mayWrite(OpOperand &use) {
  Operation *op = use.getOwner();
  if (auto withInits = dyn_cast<DestinationStyleOpInterface>(op))
    return withInits.isDpsInit(&use);
  return !isa<MemoryEffectOpInterface>(op) || takesAddress(op) ||
         hasEffect<MemoryEffects::Write>(op, use.get());
}

bool Buffers::isOnlyRead(Value parameter) {
  auto [entry, isNew] = onlyRead.try_emplace(parameter, false);
  if (!isNew || parameter.use_empty())
    return entry->second;
  SetVector<Value> aliases;
  aliases.insert(parameter);
  for (size_t next = 0; next < aliases.size(); ++next) {
    for (OpOperand &use : aliases[next].getUses()) {
      ArrayRef<flow::ValueFlow::Edge> edges = flow.getEdges(use);
      if (edges.empty() && mayWrite(use))
        return false;
      for (const flow::ValueFlow::Edge &edge : edges)
        aliases.insert(edge.target);
      aliases.insert_range(selectMemory(use.getOwner()->getResults()));
    }
  }
  return entry->second = true;
}

void Buffers::addRegions(Operation *op, Use &use) const {
  op->walk([&](Operation *inner) {
    for (OpOperand &operand : inner->getOpOperands()) {
      if (!isMemory(operand.get()) || isa<trace::DebugOp>(inner))
        continue;
      SetVector<Value> buffers;
      buffers.insert(operand.get());
      for (size_t next = 0; next < buffers.size(); ++next) {
        Value buffer = buffers[next];
        Operation *maker = buffer.getDefiningOp();
        if (op->isAncestor(buffer.getParentRegion()->getParentOp()) &&
            !(maker && getGlobal(maker)))
          buffers.insert_range(getSources(buffer));
        else
          (mayWrite(operand) ? use.written : use.read).insert(buffer);
      }
    }
  });
}

/// `kernel` is null where it cannot be seen.
void Buffers::addLaunch(Operation *op, Operation *kernel, Use &use) {
  ValueRange parameters;
  if (kernel && flow::isFunction(kernel) && !kernel->getRegion(0).empty())
    parameters = kernel->getRegion(0).getArguments();
  // Both lists have other values too, but the buffers are in one order.
  SmallVector<Value> inside = selectMemory(parameters);
  SmallVector<Value> passed = selectMemory(op->getOperands());
  for (auto [index, buffer] : llvm::enumerate(passed)) {
    bool isInput = inside.size() == passed.size() && isOnlyRead(inside[index]);
    (isInput ? use.read : use.written).insert(buffer);
  }
}

/// Returns false if there are no buffers.
bool Buffers::addAliases(Operation *root) {
  bool hasBuffers = false;
  root->walk([&](Operation *op) {
    if (Attribute name =
            op->getNumResults() > 0 ? rules.getGlobal(op) : nullptr)
      llvm::append_range(globals[name], op->getResults());
    for (OpOperand &use : op->getOpOperands()) {
      if (!isMemory(use.get()))
        continue;
      hasBuffers = true;
      ArrayRef<flow::ValueFlow::Edge> edges = flow.getEdges(use);
      for (const flow::ValueFlow::Edge &edge : edges)
        if (edge.kind == flow::ValueFlow::Edge::Local)
          forwarded[edge.target].push_back(use.get());
      if (!edges.empty() && edges.front().kind == flow::ValueFlow::Edge::Return)
        returns[flow::getEnclosingFunction(op)].push_back(&use);
      for (Value container : rules.getContainers(op))
        if (container != use.get())
          forwarded[container].push_back(use.get());
    }
  });
  return hasBuffers;
}

/// A call may return a buffer that it was passed, or that of a global.
void Buffers::addAliasesOfCalls() {
  SetVector<Operation *> pending(llvm::from_range, returns.keys());
  auto addSource = [&](Value result, Value source) {
    Operation *call = result.getDefiningOp();
    if (Operation *maker = source.getDefiningOp()) {
      Attribute global = getGlobal(maker);
      return global && returnedGlobals.try_emplace(call, global).second;
    }
    auto argument = cast<BlockArgument>(source);
    OperandRange passed = flow::CallIndex::getArguments(call);
    if (!argument.getOwner()->isEntryBlock() ||
        !flow::isFunction(argument.getOwner()->getParentOp()) ||
        argument.getArgNumber() >= passed.size() ||
        llvm::is_contained(forwarded[result], passed[argument.getArgNumber()]))
      return false;
    forwarded[result].push_back(passed[argument.getArgNumber()]);
    return true;
  };
  while (!pending.empty())
    for (OpOperand *use : returns.lookup(pending.pop_back_val()))
      for (Value source : getAllSources(use->get()))
        for (const flow::ValueFlow::Edge &edge : flow.getEdges(*use))
          if (addSource(edge.target, source))
            pending.insert(
                flow::getEnclosingFunction(edge.target.getDefiningOp()));
}

Buffers::Buffers(Operation *root, const flow::ValueFlow &flow,
                 rules::RuleMatcher &rules)
    : flow(flow), rules(rules), addresses(findAddresses(root, flow)) {
  if (!addAliases(root))
    return;
  addAliasesOfCalls();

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
    } else if (isDeviceCode ? !flow::isFunction(op) : computesElements(op)) {
      if (!isDeviceCode)
        elementLoops.insert(op);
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
  if (!op || op->getNumRegions() != 0 ||
      !(isMemoryEffectFree(op) || hasSingleEffect<MemoryEffects::Read>(op)))
    return sources;
  // All the structs of a function may start from one poison value.
  for (Value operand : op->getOperands())
    if (isMemory(operand) && !matchPattern(operand, m_Constant()) &&
        (!isAddress(operand) || passesAddressTo(buffer)))
      sources.push_back(operand);
  return sources;
}

SetVector<Value> Buffers::getAllSources(Value buffer) const {
  SetVector<Value> reached;
  reached.insert(buffer);
  for (size_t next = 0; next < reached.size(); ++next)
    reached.insert_range(getSources(reached[next]));
  return reached;
}

Attribute Buffers::getGlobal(Operation *op) const {
  Attribute name = rules.getGlobal(op);
  return name ? name : returnedGlobals.lookup(op);
}

ArrayRef<Value> Buffers::getGlobalReads(Operation *op) const {
  auto entry = globals.empty() ? globals.end() : globals.find(getGlobal(op));
  return entry == globals.end() ? ArrayRef<Value>() : entry->second;
}
