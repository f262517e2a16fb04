//===- Placement.cpp - Where each value lives -----------------------------===//

#include "Analysis/HostSync/Placement.h"
#include "mlir/IR/SymbolTable.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::trace;
using namespace sonde::flow;
using namespace sonde::rules;
using namespace sonde::host_sync;

static Operation *getFunctionOf(Value value) {
  Operation *parent = value.getParentBlock()->getParentOp();
  return isFunction(parent) ? parent : getEnclosingFunction(parent);
}

/// Returns the function if `value` is one of its arguments.
static Operation *getFunctionTaking(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument || !argument.getOwner()->isEntryBlock())
    return nullptr;
  Operation *parent = argument.getOwner()->getParentOp();
  return isFunction(parent) ? parent : nullptr;
}

//===----------------------------------------------------------------------===//
// What does not depend on the operands
//===----------------------------------------------------------------------===//

static std::optional<Placement> toPlacement(Attribute attr) {
  auto text = dyn_cast_or_null<StringAttr>(attr);
  return text ? symbolizePlacement(text) : std::nullopt;
}

/// Reads the attribute of an argument or a result, in generic form too.
static std::optional<Placement>
getSignaturePlacement(Operation *function, StringRef list, size_t index) {
  auto all = function->getAttrOfType<ArrayAttr>(list);
  auto attrs = all && index < all.size() ? dyn_cast<DictionaryAttr>(all[index])
                                         : nullptr;
  return attrs ? toPlacement(attrs.get(TraceDialect::kPlacementAttrName))
               : std::nullopt;
}

std::optional<Placement>
PlacementAnalysis::getStatedPlacement(Value value) const {
  if (Operation *function = getFunctionTaking(value))
    return getSignaturePlacement(function, "arg_attrs",
                                 cast<BlockArgument>(value).getArgNumber());
  auto result = dyn_cast<OpResult>(value);
  if (!result)
    return std::nullopt;
  Operation *op = result.getOwner();
  std::optional<Placement> stated =
      toPlacement(op->getDiscardableAttr(TraceDialect::kPlacementAttrName));
  if (Operation *callee = stated ? nullptr : calls.getCallee(op))
    return getSignaturePlacement(callee, "res_attrs", result.getResultNumber());
  return stated;
}

/// Returns true for a CPU tensor that is checked as if on an accelerator.
bool PlacementAnalysis::isMoved(Value value) const {
  DeviceAttr device = DeviceAttr::lookup(value.getType());
  return device && !device.isAccelerator() && options.moveCpuTraces &&
         !acceleratedTraces.contains(getFunctionOf(value));
}

std::optional<Placement> PlacementAnalysis::getFixedPlacement(Value value) {
  TypeRole role = rules.getTypeRole(value.getType());
  if (role == TypeRole::Scalar && !isAddress(value))
    return Placement::Host;
  if (std::optional<Placement> stated = getStatedPlacement(value))
    return stated;
  if (DeviceAttr device = DeviceAttr::lookup(value.getType());
      device && !isMoved(value))
    return device.isAccelerator() ? Placement::Device : Placement::Host;
  if (Operation *op = value.getDefiningOp()) {
    if (std::optional<Placement> ruled =
            rules.getPlacement(cast<OpResult>(value)))
      return ruled;
    Operation *callee = calls.getCallee(op);
    if (callee && callee->getRegion(0).empty() && role == TypeRole::Tensor &&
        options.externalResults != ExternalResults::Arguments)
      return options.externalResults == ExternalResults::Host
                 ? Placement::Host
                 : Placement::Device;
  }
  if (role == TypeRole::Device)
    return Placement::Device;
  return std::nullopt;
}

bool PlacementAnalysis::startsOnDevice(Value value) {
  if (std::optional<Placement> fixed = getFixedPlacement(value))
    return fixed == Placement::Device;
  if (Operation *function = getFunctionTaking(value))
    return calls.hasUnknownCallers(function) &&
           rules.getTypeRole(value.getType()) == TypeRole::Tensor;
  // A moved trace also creates its tensors on the accelerator.
  auto symbol = value.getDefiningOp<SymbolOp>();
  return symbol && isMoved(value) &&
         llvm::all_of(symbol.getOperandTypes(), [&](Type type) {
           return rules.getTypeRole(type) == TypeRole::Scalar;
         });
}

void PlacementAnalysis::findAcceleratedTraces() {
  auto isAccelerated = [](Type type) {
    DeviceAttr device = DeviceAttr::lookup(type);
    return device && device.isAccelerator();
  };
  llvm::SetVector<Operation *> accelerated;
  for (Operation *function : calls.getFunctions()) {
    WalkResult walk = function->walk([&](Block *block) {
      if (llvm::any_of(block->getArgumentTypes(), isAccelerated))
        return WalkResult::interrupt();
      for (Operation &op : *block)
        if (llvm::any_of(op.getResultTypes(), isAccelerated))
          return WalkResult::interrupt();
      return WalkResult::advance();
    });
    if (walk.wasInterrupted())
      accelerated.insert(function);
  }

  // Functions that call one another are parts of one trace.
  for (size_t i = 0; i < accelerated.size(); ++i) {
    for (Operation *call : calls.getCalls(accelerated[i]))
      accelerated.insert(calls.getCallee(call));
    for (Operation *call : calls.getCallers(accelerated[i]))
      accelerated.insert(getEnclosingFunction(call));
  }
  acceleratedTraces.insert_range(accelerated);
}

void PlacementAnalysis::seed(Value value) {
  bool isDevice = startsOnDevice(value);
  Operation *function = getFunctionTaking(value);
  bool dependsOnCaller = function && !calls.getCallers(function).empty() &&
                         !getFixedPlacement(value);
  if (!isDevice && !dependsOnCaller)
    return;
  update(value, [&](PlacementFact &fact) {
    fact.origin = isDevice ? value : nullptr;
    fact.isUnconditional = !dependsOnCaller;
    if (dependsOnCaller) {
      fact.arguments.resize(function->getRegion(0).getNumArguments());
      fact.arguments.set(cast<BlockArgument>(value).getArgNumber());
    }
    return ChangeResult::Change;
  });
}

/// A token stands for device work if its op's regions start any, even through
/// calls.
void PlacementAnalysis::seedDeviceWork(ArrayRef<Operation *> work) {
  llvm::SetVector<Operation *> starters(work.begin(), work.end());
  for (size_t i = 0; i < starters.size(); ++i) {
    Operation *op = starters[i];
    if (isFunction(op)) {
      starters.insert_range(calls.getCallers(op));
      continue;
    }
    if (op->getNumRegions() != 0 && !isa<SymbolOp>(op))
      for (Value result : flow.getComputedResults(op))
        join(result, result, /*isUnconditional=*/true);
    if (Operation *parent = op->getParentOp())
      starters.insert(parent);
  }
}

LogicalResult PlacementAnalysis::initialize(Operation *root) {
  if (root->getContext()->getLoadedDialect<TraceDialect>())
    findAcceleratedTraces();
  buffers.emplace(root, flow, rules);
  SmallVector<Operation *> work;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    for (Value result : op->getResults())
      seed(result);
    for (Region &region : op->getRegions())
      for (Block &block : region)
        for (Value argument : block.getArguments())
          seed(argument);
    if (rules.startsDeviceWork(op))
      work.push_back(op);
  });
  seedDeviceWork(work);
  seedBuffers();
  return success();
}

//===----------------------------------------------------------------------===//
// Propagation
//===----------------------------------------------------------------------===//

void PlacementAnalysis::join(Value target, Value origin, bool isUnconditional,
                             const llvm::SmallBitVector &arguments) {
  // Most joins bring nothing new, and that is cheaper to find out.
  const PlacementFact *known = lookup(target);
  if (known && (known->origin || !origin) &&
      (known->isUnconditional || !isUnconditional) &&
      !arguments.test(known->arguments))
    return;
  if (getFixedPlacement(target))
    return;
  update(target, [&](PlacementFact &fact) {
    fact.origin = fact.origin ? fact.origin : origin;
    fact.isUnconditional |= isUnconditional;
    fact.arguments |= arguments;
    return ChangeResult::Change;
  });
}

void PlacementAnalysis::join(Value target, Value from) {
  if (const PlacementFact *fact = lookup(from))
    join(target, fact->origin, fact->isUnconditional, fact->arguments);
}

bool PlacementAnalysis::hasKnownContents(UnpackSequenceOp unpack) const {
  return llvm::all_of(
      sequences->getSources(unpack.getSequence()),
      [&](Value source) { return sequences->getContents(source).has_value(); });
}

/// An op's results, and the arguments of its regions, are where its operands
/// are. The same goes for each op whose region captures the operand.
void PlacementAnalysis::passToUser(OpOperand &use) {
  Operation *user = use.getOwner();
  Value value = use.get();
  // Asking for a shape, or probing, does not touch the data.
  if (isa<DebugOp>(user) || !rules.decidesPlacement(use))
    return;

  // As a size or an index, an address puts nothing on the device.
  if (isAddress(value)) {
    for (Value result : flow.getComputedResults(user))
      if (buffers->passesAddressTo(result))
        join(result, value);
    return;
  }

  passToBuffers(use);
  auto unpack = dyn_cast<UnpackSequenceOp>(user);
  if (flow.getEdges(use).empty() && !(unpack && hasKnownContents(unpack))) {
    for (Value result : flow.getComputedResults(user))
      join(result, value);
    for (Value container : rules.getContainers(user))
      if (container != value)
        store(container, *lookup(value), user);
    passToGlobal(user, *lookup(value));
    for (Region &region : user->getRegions())
      for (Value argument : region.getArguments())
        if (!flow.isForwardedTo(argument))
          join(argument, value);
  }
  for (Operation *parent = user->getParentOp(); parent && !isFunction(parent);
       parent = parent->getParentOp())
    if (!isa<SymbolOp>(parent))
      for (Value result : flow.getComputedResults(parent))
        join(result, value);
}

void PlacementAnalysis::passToCallee(OpOperand &use, BlockArgument argument) {
  // What a kernel passes does not change what the host reads in that function.
  Value origin = getOrigin(use.get());
  if (origin && !control.isDeviceCode(use.getOwner()))
    join(argument, origin, /*isUnconditional=*/false);
  if (auto entry = summaryEdges.find(&use); entry != summaryEdges.end())
    for (Value result : entry->second)
      join(result, use.get());
}

void PlacementAnalysis::passToCaller(const PlacementFact &fact,
                                     OpResult result) {
  if (fact.isUnconditional)
    join(result, fact.origin, /*isUnconditional=*/true);
  OperandRange passed = CallIndex::getArguments(result.getOwner());
  // A recursive call may change the fact while this reads it.
  llvm::SmallBitVector arguments = fact.arguments;
  for (unsigned index : arguments.set_bits())
    if (index < passed.size() &&
        summaryEdges[passed.getBase() + index].insert(result))
      join(result, passed[index]);
}

void PlacementAnalysis::propagate(Value value, const PlacementFact &fact) {
  for (OpOperand &use : value.getUses()) {
    passToUser(use);
    for (const ValueFlow::Edge &edge : flow.getEdges(use)) {
      if (edge.kind == ValueFlow::Edge::Local)
        join(edge.target, value);
      else if (edge.kind == ValueFlow::Edge::Call)
        passToCallee(use, cast<BlockArgument>(edge.target));
      else
        passToCaller(fact, cast<OpResult>(edge.target));
    }
  }
  if (!sequences)
    return;
  for (Value element : sequences->getUnpackedAs(value)) {
    if (getFunctionOf(element) == getFunctionOf(value))
      join(element, value);
    else if (fact.origin)
      join(element, fact.origin, /*isUnconditional=*/true);
  }
}

bool PlacementAnalysis::canBeApart(Value onDevice, Value onHost) const {
  // Follow the two up through the callers. A null value is on the device
  // whatever the caller.
  llvm::SetVector<std::pair<Value, Value>> pairs;
  if (getOrigin(onDevice))
    pairs.insert({onDevice, onHost});
  for (size_t i = 0; i < pairs.size(); ++i) {
    auto [device, host] = pairs[i];
    if (!getOrigin(host))
      return true;
    const PlacementFact *hostFact = lookup(host);
    if (hostFact->isUnconditional || hostFact->arguments.count() != 1)
      continue;
    const PlacementFact *deviceFact = device ? lookup(device) : nullptr;
    for (Operation *call : calls.getCallers(getFunctionOf(host))) {
      OperandRange passed = CallIndex::getArguments(call);
      if (passed.size() != hostFact->arguments.size())
        continue;
      Value hostPassed = passed[hostFact->arguments.find_first()];
      if (!deviceFact || deviceFact->isUnconditional)
        pairs.insert({nullptr, hostPassed});
      else
        for (unsigned index : deviceFact->arguments.set_bits())
          if (getOrigin(passed[index]))
            pairs.insert({passed[index], hostPassed});
    }
  }
  return false;
}
