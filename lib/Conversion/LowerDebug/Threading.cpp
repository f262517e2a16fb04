//===- Threading.cpp - Carries one value through a program ----------------===//

#include "Conversion/LowerDebug/Threading.h"
#include "Analysis/Flow/Calls.h"
#include "Support/Rewrites.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::rules;
using namespace sonde::lower_debug;
using flow::isFunction;
using flow::isPublic;

/// Returns the symbol that `op` calls with all of its operands, or null.
static FlatSymbolRefAttr getDirectCallee(Operation *op) {
  auto call = dyn_cast<CallOpInterface>(op);
  if (!call)
    return op->isRegistered() ? nullptr
                              : op->getAttrOfType<FlatSymbolRefAttr>("callee");
  if (call.getArgOperands().size() != op->getNumOperands())
    return nullptr;
  return dyn_cast_if_present<FlatSymbolRefAttr>(
      dyn_cast<SymbolRefAttr>(call.getCallableForCallee()));
}

static SmallVector<Operation *> listFunctions(ModuleOp module) {
  return llvm::filter_to_vector(llvm::make_pointer_range(module.getOps()),
                                isFunction);
}

StateThreader::StateThreader(ModuleOp module, RuleMatcher &rules,
                             std::function<bool(Operation *)> canJoinShards)
    : module(module), rules(rules), canJoinShards(std::move(canJoinShards)),
      symbolUsers(module) {
  SmallVector<Operation *> worklist;
  auto block = [&](Operation *function, Operation *obstacle) {
    if (function && obstacle &&
        blockedFunctions.try_emplace(function, obstacle).second)
      worklist.push_back(function);
  };
  for (Operation *function : listFunctions(module))
    for (Operation *user : symbolUsers.get(function))
      block(function, getDirectCallee(user) ? findLocalObstacle(user) : user);
  while (!worklist.empty()) {
    Operation *function = worklist.pop_back_val();
    function->walk([&](Operation *op) {
      if (FlatSymbolRefAttr callee = getDirectCallee(op))
        block(symbolTables.lookupSymbolIn(module, callee),
              blockedFunctions.lookup(function));
    });
  }
}

static bool isExit(Block &block) { return block.hasNoSuccessors(); }

/// Returns true if `region` ends by giving the results of its op.
static bool yieldsResults(Region &region) {
  return llvm::all_of(region, [&](Block &block) {
    return !block.empty() &&
           (!isExit(block) || block.back().getOperandTypes() ==
                                  region.getParentOp()->getResultTypes());
  });
}

bool StateThreader::canCarry(Region &region) {
  Operation *op = region.getParentOp();
  if (!llvm::all_of(region, [](Block &block) {
        return isExit(block) || isa<BranchOpInterface>(block.back());
      }))
    return false;
  if (isFunction(op))
    return op->getParentOp() == module && getFunctionType(op) &&
           !getReturns(op).empty();
  if (rules.getRegionRole(op) == RegionRole::Shards)
    return canJoinShards(op);
  if (op->hasTrait<OpTrait::IsIsolatedFromAbove>() ||
      rules.hasDeviceRegions(op))
    return false;
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
    return loop.getYieldedValuesMutable().has_value();
  // Of a loop that only a rule describes, the last region is the body.
  if (rules.isLoop(op))
    return &region == &op->getRegions().back() && yieldsResults(region) &&
           op->getOperandTypes() == op->getResultTypes();
  return (isa<RegionBranchOpInterface>(op) ||
          rules.getRegionRole(op) == RegionRole::Branch) &&
         llvm::all_of(op->getRegions(), [](Region &other) {
           return other.getNumArguments() == 0 && yieldsResults(other);
         });
}

Operation *StateThreader::findLocalObstacle(Operation *op) {
  for (; !isFunction(op); op = op->getParentOp())
    if (!canCarry(*op->getParentRegion()))
      return op->getParentOp();
  return nullptr;
}

Operation *StateThreader::findObstacle(Operation *op) {
  Operation *obstacle = findLocalObstacle(op);
  return obstacle ? obstacle
                  : blockedFunctions.lookup(flow::getEnclosingFunction(op));
}

void StateThreader::addUser(Operation *user) {
  users.insert(user);
  SmallVector<Operation *> worklist = {user->getParentOp()};
  while (!worklist.empty()) {
    Operation *op = worklist.pop_back_val();
    if (!carriers.insert(op).second)
      continue;
    if (isFunction(op))
      llvm::append_range(worklist, symbolUsers.get(op));
    else
      worklist.push_back(op->getParentOp());
  }
}

static void addOperand(Operation *op, Value value) {
  op->insertOperands(op->getNumOperands(), value);
  if (auto attrs = op->getAttrOfType<ArrayAttr>("arg_attrs")) {
    SmallVector<Attribute> longer(attrs.getValue());
    longer.push_back(DictionaryAttr::get(op->getContext()));
    op->setAttr("arg_attrs", ArrayAttr::get(op->getContext(), longer));
  }
  if (!op->hasTrait<OpTrait::AttrSizedOperandSegments>())
    return;
  StringRef name =
      OpTrait::AttrSizedOperandSegments<void>::getOperandSegmentSizeAttr();
  SmallVector<int32_t> sizes(
      op->getAttrOfType<DenseI32ArrayAttr>(name).asArrayRef());
  ++sizes.back();
  op->setAttr(name, DenseI32ArrayAttr::get(op->getContext(), sizes));
}

Value StateThreader::threadOp(Operation *op, Value state, const Hooks &hooks) {
  bool isSharded = rules.getRegionRole(op) == RegionRole::Shards;
  bool takesState = isSharded || getDirectCallee(op) || rules.isLoop(op);
  for (Region &region : op->getRegions()) {
    // A missing `else` has to pass the state on.
    if (region.empty())
      OpBuilder::atBlockEnd(&region.emplaceBlock())
          .clone(op->getRegion(0).back().back())
          ->setOperands({});
    bool isCondition = takesState && !isa<LoopLikeOpInterface>(op) &&
                       &region != &op->getRegions().back();
    Value inner =
        takesState ? region.addArgument(hooks.type, op->getLoc()) : state;
    if (!isCondition)
      threadRegion(region, inner, hooks);
  }
  if (takesState)
    addOperand(op, state);
  if (isSharded)
    return hooks.joinShards(op);
  return addResult(op, hooks.type)->getResults().back();
}

void StateThreader::threadRegion(Region &region, Value start,
                                 const Hooks &hooks) {
  for (Block &block : region) {
    Value state = block.isEntryBlock()
                      ? start
                      : block.addArgument(hooks.type, region.getLoc());
    for (Operation &op : llvm::make_early_inc_range(block)) {
      if (users.contains(&op))
        state = hooks.update(&op, state);
      // An op that is built later may come to have the address of this one.
      else if (carriers.erase(&op))
        state = threadOp(&op, state, hooks);
    }
    Operation *end = &block.back();
    if (auto branch = dyn_cast<BranchOpInterface>(end))
      for (unsigned index = 0; index < end->getNumSuccessors(); ++index)
        branch.getSuccessorOperands(index).append(state);
    else if (!isFunction(region.getParentOp()) ||
             end->mightHaveTrait<OpTrait::ReturnLike>())
      addOperand(end, state);
  }
}

SmallVector<Operation *> StateThreader::run(const Hooks &hooks) {
  SmallVector<Operation *> entries, callees;
  for (Operation *function : listFunctions(module)) {
    if (!carriers.erase(function))
      continue;
    if (!isCalled(function) || isPublic(function))
      entries.push_back(function);
    if (isCalled(function) && isPublic(function)) {
      callees.push_back(splitOffBody(function, symbolTables, symbolUsers));
      carriers.insert(&function->getRegion(0).front().front());
    } else if (isCalled(function)) {
      callees.push_back(function);
    }
  }

  for (Operation *function : callees) {
    Value state = appendArgument(function, hooks.type);
    appendResult(function, hooks.type);
    threadRegion(function->getRegion(0), state, hooks);
  }
  for (Operation *function : entries) {
    Region &body = function->getRegion(0);
    auto builder =
        ImplicitLocOpBuilder::atBlockBegin(function->getLoc(), &body.front());
    threadRegion(body, hooks.start(builder), hooks);
    Type resultType = hooks.type;
    for (Operation *end : getReturns(function)) {
      builder.setInsertionPoint(end);
      OpOperand &last = end->getOpOperands().back();
      last.set(hooks.finish(builder, last.get()));
      resultType = last.get().getType();
    }
    appendResult(function, resultType);
  }
  return entries;
}
