//===- PlacementOfBuffers.cpp - Where stores put buffers and globals ------===//

#include "Analysis/HostSync/Placement.h"
#include "Support/Walks.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::host_sync;

/// Returns null unless `value` is an argument of a function.
static BlockArgument asParameter(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  bool isParameter = argument && argument.getOwner()->isEntryBlock() &&
                     flow::isFunction(argument.getOwner()->getParentOp());
  return isParameter ? argument : nullptr;
}

/// Bufferization gives a tensor argument a layout with nothing static.
static bool hasLayoutOfTensor(Value value) {
  auto type = dyn_cast<MemRefType>(value.getType());
  auto layout = type ? dyn_cast<StridedLayoutAttr>(type.getLayout()) : nullptr;
  return layout && ShapedType::isDynamic(layout.getOffset()) &&
         llvm::all_of(layout.getStrides(), ShapedType::isDynamic);
}

/// The caller of a public function has put what device code uses on the device.
void PlacementAnalysis::seedArguments(SetVector<Value> &used) {
  for (size_t next = 0; next < used.size(); ++next) {
    Value buffer = used[next];
    used.insert_range(buffers->getSources(buffer));
    BlockArgument parameter = asParameter(buffer);
    if (!parameter)
      continue;
    Operation *function = parameter.getOwner()->getParentOp();
    ArrayRef<Operation *> callers = calls.getCallers(function);
    for (Operation *call : callers)
      if (OperandRange passed = flow::CallIndex::getArguments(call);
          parameter.getArgNumber() < passed.size())
        used.insert(passed[parameter.getArgNumber()]);
    if (calls.hasUnknownCallers(function) && !getOrigin(buffer)) {
      inferredOrigins.insert(buffer);
      join(buffer, buffer, /*isUnconditional=*/callers.empty());
    }
  }
}

void PlacementAnalysis::seedBuffers() {
  SetVector<Value> used;
  for (const auto &[op, use] : buffers->getUses()) {
    // A copy may be what brings its operand from the host.
    if (!use.isKernel && rules.maySync(op))
      continue;
    used.insert_range(use.read);
    used.insert_range(use.written);
  }
  seedArguments(used);
  usedByDeviceCode.insert_range(used);
  for (Operation *function : calls.getFunctions())
    if (calls.hasUnknownCallers(function) && !function->getRegion(0).empty())
      used.insert_range(llvm::make_filter_range(
          function->getRegion(0).getArguments(), hasLayoutOfTensor));
  seedArguments(used);

  for (const auto &[op, use] : buffers->getUses()) {
    if (!use.isKernel)
      continue;
    for (Value buffer : use.written) {
      Value whole = skipViews(buffer);
      if (startsOnDevice(whole))
        continue;
      inferredOrigins.insert(whole);
      store(buffer, {whole, /*isUnconditional=*/true, {}}, op);
    }
  }
}

/// Returns the buffer that `use` is copied into, or null.
static Value getCopyTarget(OpOperand &use) {
  Operation *op = use.getOwner();
  bool isCopy =
      isa<memref::CopyOp, bufferization::MaterializeInDestinationOp>(op) ||
      op->getName().getStringRef() == "linalg.copy";
  return isCopy && use.getOperandNumber() == 0 && isBuffer(op->getOperand(1))
             ? op->getOperand(1)
             : nullptr;
}

void PlacementAnalysis::passToBuffers(OpOperand &use) {
  Operation *user = use.getOwner();
  PlacementFact fact = *lookup(use.get());
  if (auto entry = storeEdges.find(&use); entry != storeEdges.end())
    for (Value buffer : SmallVector<Value>(entry->second.getArrayRef()))
      store(buffer, fact, user);
  // Bufferization copies what was one tensor. Any other copy is a transfer.
  if (Value target = getCopyTarget(use)) {
    bool leavesTensors = isa_and_nonnull<TensorType>(
                             fact.origin ? fact.origin.getType() : nullptr) &&
                         asParameter(skipViews(target));
    if (isInferred(use.get()) && !leavesTensors)
      store(target, fact, user);
    return;
  }
  if (buffers->getUses().empty())
    return;
  for (Operation *op = user; op && !flow::isFunction(op);
       op = op->getParentOp()) {
    const Buffers::Use *found = buffers->findUse(op);
    if (!found || found->isKernel ||
        (buffers->isElementLoop(op) && !isInferred(use.get())))
      continue;
    for (Value buffer : found->written)
      if (buffer != use.get())
        store(buffer, fact, op);
  }
}

void PlacementAnalysis::passToGlobal(Operation *op, const PlacementFact &fact) {
  if (Value origin = fact.origin)
    for (Value read : buffers->getGlobalReads(op))
      join(read, origin, /*isUnconditional=*/true);
}

void PlacementAnalysis::storeInCallers(BlockArgument argument,
                                       const PlacementFact &fact) {
  for (Operation *call : calls.getCallers(argument.getOwner()->getParentOp())) {
    OperandRange passed = flow::CallIndex::getArguments(call);
    if (passed.size() != argument.getOwner()->getNumArguments() ||
        control.isDeviceCode(call))
      continue;
    Value buffer = passed[argument.getArgNumber()];
    if (fact.isUnconditional)
      store(buffer, {fact.origin, /*isUnconditional=*/true, {}}, call);
    for (unsigned index : fact.arguments.set_bits())
      if (passed[index] != buffer &&
          storeEdges[passed.getBase() + index].insert(buffer))
        if (const PlacementFact *source = lookup(passed[index]))
          store(buffer, *source, call);
  }
}

void PlacementAnalysis::store(Value target, const PlacementFact &given,
                              Operation *writer) {
  // The joins below may change what `given` refers to.
  PlacementFact fact =
      given; // NOLINT(performance-unnecessary-copy-initialization)
  for (SmallVector<Value> pending = {target}; !pending.empty();) {
    Value buffer = pending.pop_back_val();
    Stored &known = stored[buffer];
    bool isNew = (fact.origin && !known.fact.origin) ||
                 (fact.isUnconditional && !known.fact.isUnconditional) ||
                 fact.arguments.test(known.fact.arguments);
    if (!known.writers.insert(writer) && !isNew)
      continue;
    known.fact.origin = known.fact.origin ? known.fact.origin : fact.origin;
    known.fact.isUnconditional |= fact.isUnconditional;
    known.fact.arguments |= fact.arguments;
    // One more writer of a buffer that is known matters only to its own views.
    if (!isNew) {
      if (Value whole = skipViews(buffer); whole != buffer)
        pending.push_back(whole);
      else
        for (Value source : buffers->getSources(buffer))
          stored[source].writers.insert(nullptr);
      continue;
    }

    join(buffer, fact.origin, fact.isUnconditional, fact.arguments);
    llvm::append_range(pending, buffers->getSources(buffer));
    if (BlockArgument parameter = asParameter(buffer))
      storeInCallers(parameter, fact);
    else if (Operation *maker = buffer.getDefiningOp())
      passToGlobal(maker, fact);
  }
}

bool PlacementAnalysis::isInferred(Value value) const {
  Value origin = getOrigin(value);
  return inferredOrigins.contains(origin) ||
         (origin && isBuffer(value) && isa<TensorType>(origin.getType()));
}

bool PlacementAnalysis::isInferredArgument(Value value) const {
  Value origin = getOrigin(value);
  return inferredOrigins.contains(origin) && asParameter(origin) &&
         asParameter(skipViews(value));
}

bool PlacementAnalysis::isInElementLoop(Operation *op) const {
  while (op && !buffers->isElementLoop(op))
    op = op->getParentOp();
  return op != nullptr;
}

/// Neither its type nor its maker puts such a buffer on the device.
bool PlacementAnalysis::isHostAllocation(Value buffer) const {
  Value whole = skipViews(buffer);
  if (getOrigin(whole) == whole && !inferredOrigins.contains(whole))
    return false;
  if (asParameter(whole))
    return inferredOrigins.contains(whole) && !usedByDeviceCode.contains(whole);
  return isa_and_nonnull<memref::AllocOp, memref::AllocaOp,
                         memref::GetGlobalOp>(whole.getDefiningOp());
}

bool PlacementAnalysis::isHostEndOfCopy(Value onDevice, Value other) const {
  return isBuffer(onDevice) && !isInferred(onDevice) &&
         !isHostAllocation(onDevice) && isHostAllocation(other);
}

bool PlacementAnalysis::isNotYetOnDevice(Value buffer,
                                         Operation *reader) const {
  Value whole = skipViews(buffer);
  auto entry = stored.find(whole);
  if (entry == stored.end() || !isInferred(buffer) ||
      !isa_and_nonnull<memref::AllocOp, memref::AllocaOp>(
          whole.getDefiningOp()))
    return false;
  Block *block = whole.getParentBlock();
  Operation *read = block->findAncestorOpInBlock(*reader);
  return read && llvm::all_of(entry->second.writers, [&](Operation *writer) {
           Operation *write =
               writer ? block->findAncestorOpInBlock(*writer) : nullptr;
           return write && read->isBeforeInBlock(write);
         });
}

bool PlacementAnalysis::mayBeHostBuffer(Value buffer) const {
  SetVector<Value> reached;
  reached.insert(buffer);
  for (size_t next = 0; next < reached.size() && isBuffer(buffer); ++next) {
    if (!getOrigin(reached[next]))
      return true;
    // A cast into a memory space is on the device whatever it was before.
    if (getOrigin(reached[next]) != reached[next])
      reached.insert_range(buffers->getSources(reached[next]));
  }
  return false;
}
