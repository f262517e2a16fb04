//===- Threading.cpp - Carries one value through a program ----------------===//

#include "Conversion/LowerDebug/Threading.h"
#include "Support/Rewrites.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::rules;
using namespace sonde::lower_debug;
using func::FuncOp;

StateThreader::StateThreader(ModuleOp module, RuleMatcher &rules)
    : module(module), rules(rules), symbolUsers(module) {
  SmallVector<Operation *> worklist;
  auto block = [&](Operation *function, Operation *obstacle) {
    if (function && obstacle &&
        blockedFunctions.try_emplace(function, obstacle).second)
      worklist.push_back(function);
  };
  for (FuncOp function : module.getOps<FuncOp>())
    for (Operation *user : symbolUsers.get(function))
      block(function, isa<func::CallOp>(user) ? findLocalObstacle(user) : user);
  while (!worklist.empty()) {
    Operation *function = worklist.pop_back_val();
    function->walk([&](func::CallOp call) {
      block(symbolTables.lookupSymbolIn(module, call.getCalleeAttr()),
            blockedFunctions.lookup(function));
    });
  }
}

bool StateThreader::isLoop(Operation *op) {
  return isa<LoopLikeOpInterface>(op) ||
         rules.getRegionRole(op) == RegionRole::Loop;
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
  if (isa<FuncOp>(op))
    return op->getParentOp() == module;
  if (op->hasTrait<OpTrait::IsIsolatedFromAbove>() ||
      rules.hasDeviceRegions(op))
    return false;
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
    return loop.getYieldedValuesMutable().has_value();
  // Of a loop that only a rule describes, the last region is the body.
  if (isLoop(op))
    return &region == &op->getRegions().back() && yieldsResults(region) &&
           op->getOperandTypes() == op->getResultTypes();
  return (isa<RegionBranchOpInterface>(op) ||
          rules.getRegionRole(op) == RegionRole::Branch) &&
         llvm::all_of(op->getRegions(), [](Region &other) {
           return other.getNumArguments() == 0 && yieldsResults(other);
         });
}

Operation *StateThreader::findLocalObstacle(Operation *op) {
  for (; !isa<FuncOp>(op); op = op->getParentOp())
    if (!canCarry(*op->getParentRegion()))
      return op->getParentOp();
  return nullptr;
}

Operation *StateThreader::findObstacle(Operation *op) {
  Operation *obstacle = findLocalObstacle(op);
  return obstacle ? obstacle
                  : blockedFunctions.lookup(op->getParentOfType<FuncOp>());
}

void StateThreader::addUser(Operation *user) {
  users.insert(user);
  SmallVector<Operation *> worklist = {user->getParentOp()};
  while (!worklist.empty()) {
    Operation *op = worklist.pop_back_val();
    if (!carriers.insert(op).second)
      continue;
    if (isa<FuncOp>(op))
      llvm::append_range(worklist, symbolUsers.get(op));
    else
      worklist.push_back(op->getParentOp());
  }
}

static void addOperand(Operation *op, Value value) {
  op->insertOperands(op->getNumOperands(), value);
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
  bool takesState = isa<func::CallOp>(op) || isLoop(op);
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
    else if (!isa<FuncOp>(region.getParentOp()) || isa<func::ReturnOp>(end))
      addOperand(end, state);
  }
}

SmallVector<FuncOp> StateThreader::run(const Hooks &hooks) {
  SmallVector<FuncOp> entries, callees;
  for (FuncOp function : llvm::to_vector(module.getOps<FuncOp>())) {
    if (!carriers.erase(function))
      continue;
    bool isCalled = !symbolUsers.get(function).empty();
    if (!isCalled || function.isPublic())
      entries.push_back(function);
    if (isCalled && function.isPublic()) {
      callees.push_back(splitOffBody(function, symbolTables, symbolUsers));
      carriers.insert(&function.front().front());
    } else if (isCalled) {
      callees.push_back(function);
    }
  }

  for (FuncOp function : callees) {
    unsigned position = function.getNumArguments();
    (void)function.insertArgument(position, hooks.type, {}, function.getLoc());
    (void)function.insertResult(function.getNumResults(), hooks.type, {});
    threadRegion(function.getBody(), function.getArgument(position), hooks);
  }
  for (FuncOp function : entries) {
    auto builder = ImplicitLocOpBuilder::atBlockBegin(function.getLoc(),
                                                      &function.front());
    threadRegion(function.getBody(), hooks.start(builder), hooks);
    Type resultType = hooks.type;
    for (auto end : function.getOps<func::ReturnOp>()) {
      builder.setInsertionPoint(end);
      OpOperand &last = end->getOpOperands().back();
      last.set(hooks.finish(builder, last.get()));
      resultType = last.get().getType();
    }
    (void)function.insertResult(function.getNumResults(), resultType, {});
  }
  return entries;
}
