//===- LoopConditions.cpp - Probes in a loop's condition ------------------===//

#include "Conversion/LowerDebug/LoopConditions.h"
#include "Support/Rewrites.h"
#include "Support/Walks.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Transforms/RegionUtils.h"
#include "sonde/Dialect/Trace/IR/TraceOps.h"

using namespace mlir;
using namespace sonde;

static bool needsOutlining(Operation *loop, rules::RuleMatcher &rules) {
  if (rules.getRegionRole(loop) != rules::RegionRole::Loop ||
      isa<LoopLikeOpInterface>(loop) || loop->getNumRegions() != 2 ||
      !SymbolTable::getNearestSymbolTable(loop))
    return false;
  auto endsWith = [&](Region &region, size_t numValues) {
    return region.hasOneBlock() && !region.front().empty() &&
           region.getArgumentTypes() == loop->getOperandTypes() &&
           region.front().back().getNumOperands() == numValues;
  };
  return endsWith(loop->getRegion(0), 1) &&
         endsWith(loop->getRegion(1), loop->getNumOperands()) &&
         containsOp(&loop->getRegion(0),
                    llvm::IsaPred<trace::DebugOp, func::CallOp>);
}

/// A compiler reads the number of iterations off such a condition, so it stays.
static bool onlyComparesCounter(Block &condition) {
  return llvm::all_of(llvm::drop_end(condition), [](Operation &op) {
    StringRef name = op.getName().stripDialect();
    return isa<trace::DebugOp>(op) ||
           ((name == "constant" || name == "compare") &&
            llvm::all_of(op.getOperands(), [](Value operand) {
              return getElementTypeOrSelf(operand).isInteger();
            }));
  });
}

static func::FuncOp outline(Block &condition, ValueRange captured,
                            Location loc) {
  SmallVector<Value> parameters(condition.getArguments());
  llvm::append_range(parameters, captured);
  auto function = func::FuncOp::create(
      loc, "sonde_condition",
      FunctionType::get(loc.getContext(), ValueRange(parameters).getTypes(),
                        condition.back().getOperandTypes()));
  function.setPrivate();
  auto builder = OpBuilder::atBlockEnd(function.addEntryBlock());
  IRMapping mapping;
  mapping.map(parameters, function.getArguments());
  for (Operation &op : llvm::drop_end(condition))
    builder.clone(op, mapping);
  func::ReturnOp::create(builder, loc,
                         mapping.lookup(condition.back().getOperand(0)));
  return function;
}

static void outlineCondition(Operation *loop, SymbolTable &symbols) {
  Location loc = loop->getLoc();
  Block &condition = loop->getRegion(0).front();
  Block &body = loop->getRegion(1).front();
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(loop->getRegion(0), loop->getRegion(0), captured);
  func::FuncOp function = outline(condition, captured.getArrayRef(), loc);
  symbols.insert(function);

  // The loop's own probe has to stay next to it.
  auto callBefore = [&](Operation *user) {
    Operation *first = user;
    if (auto pre = dyn_cast_or_null<trace::DebugOp>(user->getPrevNode());
        pre && pre.getPhase() == trace::Phase::Pre)
      first = pre;
    SmallVector<Value> arguments(user->getOperands());
    llvm::append_range(arguments, captured);
    OpBuilder builder(first);
    return func::CallOp::create(builder, loc, function, arguments).getResult(0);
  };
  Value atStart = callBefore(loop), atEnd = callBefore(&body.back());
  if (onlyComparesCounter(condition))
    return condition.walk([](trace::DebugOp probe) { probe.erase(); });

  Type type = atStart.getType();
  condition.back().setOperand(0, condition.addArgument(type, loc));
  while (&condition.front() != &condition.back())
    condition.back().getPrevNode()->erase();
  body.addArgument(type, loc);
  body.back().insertOperands(body.back().getNumOperands(), atEnd);
  loop->insertOperands(loop->getNumOperands(), atStart);
  addResult(loop, type);
}

void lower_debug::outlineLoopConditions(ModuleOp module,
                                        rules::RuleMatcher &rules) {
  SmallVector<Operation *> loops;
  module.walk([&](Operation *op) {
    if (needsOutlining(op, rules))
      loops.push_back(op);
  });
  SymbolTableCollection tables;
  for (Operation *loop : loops)
    outlineCondition(loop,
                     tables.getSymbolTable(loop->getParentOfType<ModuleOp>()));
}
