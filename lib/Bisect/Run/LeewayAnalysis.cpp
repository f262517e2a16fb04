//===- LeewayAnalysis.cpp - Finds the leeway of each value ----------------===//

#include "Bisect/Run/LeewayAnalysis.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMInterfaces.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::bisect;

const record::ElementType &bisect::getElementType(Type type) {
  std::string name;
  llvm::raw_string_ostream(name) << getElementTypeOrSelf(type);
  return record::ElementType::get(name);
}

static bool nameContains(Operation *op, ArrayRef<StringRef> words) {
  return llvm::any_of(words, [&](StringRef word) {
    return op->getName().stripDialect().contains(word);
  });
}

bool bisect::mayReorder(Operation *op) {
  if (auto loops = dyn_cast<linalg::LinalgOp>(op))
    return loops.getNumReductionLoops() > 0;
  return nameContains(op, {"reduc", "contract", "matmul", "conv", "pool",
                           "softmax", "dot", "parallel"});
}

bool bisect::prints(Operation *op) {
  auto callee = op->getAttrOfType<FlatSymbolRefAttr>("callee");
  if (!callee)
    return op->getName().getStringRef() == "vector.print";
  if (!callee.getValue().contains("print"))
    return false;
  auto function =
      SymbolTable::lookupNearestSymbolFrom<FunctionOpInterface>(op, callee);
  return function && function.isExternal();
}

static bool holdsFloats(Type type) {
  return isa<FloatType, ComplexType>(getElementTypeOrSelf(type));
}

static bool isMemory(Value value) {
  // All the descriptors of a function may start from one of these.
  Operation *maker = value.getDefiningOp();
  if (maker && nameContains(maker, {"mlir.poison", "mlir.undef"}))
    return false;
  StringRef dialect = value.getType().getDialect().getNamespace();
  return isa<BaseMemRefType>(value.getType()) || dialect == "llvm" ||
         dialect == "ptr";
}

static bool hasFastMath(Operation *op) {
  if (auto flagged = dyn_cast<arith::ArithFastMathInterface>(op))
    return flagged.getFastMathFlagsAttr() &&
           flagged.getFastMathFlagsAttr().getValue() !=
               arith::FastMathFlags::none;
  auto flagged = dyn_cast<LLVM::FastmathFlagsInterface>(op);
  return flagged &&
         flagged.getFastmathAttr().getValue() != LLVM::FastmathFlags::none;
}

/// Returns true if `op` may take its own result from an earlier turn of a loop.
static bool accumulates(Operation *op) {
  return llvm::any_of(op->getOperands(), [&](Value operand) {
    if (auto argument = dyn_cast<BlockArgument>(operand))
      return !argument.getOwner()->isEntryBlock() ||
             isa<LoopLikeOpInterface>(argument.getOwner()->getParentOp());
    Operation *load = operand.getDefiningOp();
    return llvm::any_of(load->getOperands(), [&](Value buffer) {
      return isMemory(buffer) &&
             llvm::any_of(buffer.getUsers(), [&](Operation *user) {
               return user->getBlock() == op->getBlock() &&
                      hasEffect<MemoryEffects::Write>(user, buffer);
             });
    });
  });
}

/// An op that is not known to move or to round its floats may do anything.
static Leeway::Kind classify(Operation *op) {
  StringRef dialect = op->getName().getDialectNamespace();
  StringRef name = op->getName().stripDialect();
  if (hasFastMath(op))
    return Leeway::Free;
  if (dialect == "arith" || dialect == "llvm") {
    if (llvm::is_contained<StringRef>(
            {"addf", "subf", "mulf", "fadd", "fsub", "fmul"}, name))
      return accumulates(op) || mayReorder(op->getParentOp()) ? Leeway::Free
                                                              : Leeway::Rounded;
    if (nameContains(op, {"div", "rem", "trunc", "tofp"}))
      return Leeway::Rounded;
    // `maxnumf` may give either zero.
    return nameContains(op, {"intr.", "numf", "atomic", "scaling"})
               ? Leeway::Free
               : Leeway::Exact;
  }
  bool hasPlainOps = llvm::is_contained<StringRef>(
      {"affine", "async", "bufferization", "builtin", "cf", "func", "linalg",
       "memref", "ml_program", "scf", "tensor", "ub", "vector"},
      dialect);
  if (!hasPlainOps)
    return Leeway::Free;
  // The ops in a body answer for themselves.
  if (op->getNumRegions() > 0 && name != "parallel")
    return Leeway::Exact;
  return mayReorder(op) || nameContains(op, {"fma", "outerproduct", "scan",
                                             "atomic", "winograd"})
             ? Leeway::Free
             : Leeway::Exact;
}

/// Returns what `op` adds to the leeway of its operands.
static Leeway getOwnLeeway(Operation *op) {
  // An op on buffers has its results among its operands.
  TypeRange made = op->getNumResults() > 0 ? TypeRange(op->getResultTypes())
                                           : TypeRange(op->getOperandTypes());
  Leeway leeway;
  Leeway::Kind kind = llvm::any_of(made, holdsFloats) && !prints(op)
                          ? classify(op)
                          : Leeway::Exact;
  for (Type type : made)
    if (kind != Leeway::Exact && holdsFloats(type))
      leeway.widen({kind, getElementType(type).number});
  return leeway;
}

Leeway LeewayAnalysis::getWidest(ValueRange values) const {
  Leeway widest;
  for (Value value : values)
    widest.widen(get(value));
  return widest;
}

void LeewayAnalysis::widen(ValueRange values, Leeway leeway) {
  for (Value value : values)
    hasChanged |= ofValues[value].widen(leeway);
}

void LeewayAnalysis::pass(Value from, Value to) {
  widen(to, get(from));
  if (isMemory(from) && isMemory(to))
    widen(from, get(to));
}

/// Returns false unless `op` calls a function that has a body.
bool LeewayAnalysis::visitCall(Operation *op) {
  auto call = dyn_cast<CallOpInterface>(op);
  auto callee = dyn_cast_if_present<FunctionOpInterface>(
      call ? call.resolveCallableInTable(&symbols) : nullptr);
  if (!callee || callee.isExternal())
    return false;
  for (auto [passed, argument] :
       llvm::zip(call.getArgOperands(), callee.getArguments()))
    pass(passed, argument);
  for (Block &block : callee.getBlocks())
    if (block.hasNoSuccessors())
      for (auto [returned, result] :
           llvm::zip(block.back().getOperands(), op->getResults()))
        pass(returned, result);
  return true;
}

void LeewayAnalysis::visit(Operation *op) {
  if (isa<SymbolOpInterface>(op) || prints(op) || visitCall(op))
    return;
  // Within one op, whatever it takes may reach whatever it gives.
  SmallVector<Value> taken = op->getOperands(), given = op->getResults();
  for (Block *successor : op->getSuccessors())
    llvm::append_range(given, successor->getArguments());
  for (Region &region : op->getRegions()) {
    llvm::append_range(given, region.getArguments());
    for (Block &block : region)
      if (!block.empty() && block.hasNoSuccessors())
        block.back().walk([&](Operation *exit) {
          llvm::append_range(taken, exit->getOperands());
        });
  }
  Leeway leeway = getOwnLeeway(op);
  if (isa<CallOpInterface>(op))
    leeway.kind = Leeway::Free;
  leeway.widen(getWidest(taken));

  // A buffer that it gives may be a view of one that it takes.
  Leeway ofViews = getWidest(llvm::filter_to_vector(given, isMemory));
  bool mayWriteAll = !isa<MemoryEffectOpInterface>(op) &&
                     !op->hasTrait<OpTrait::IsTerminator>();
  for (Value buffer : llvm::make_filter_range(taken, isMemory)) {
    widen(buffer, ofViews);
    if (mayWriteAll || hasEffect<MemoryEffects::Write>(op, buffer))
      widen(buffer, leeway);
  }
  for (NamedAttribute attr : op->getAttrDictionary()) {
    if (auto name = dyn_cast<SymbolRefAttr>(attr.getValue())) {
      Leeway &global = ofGlobals[name.getLeafReference()];
      hasChanged |= global.widen(leeway);
      hasChanged |= global.widen(ofViews);
      leeway.widen(global);
    }
  }
  widen(given, leeway);
}

LeewayAnalysis::LeewayAnalysis(ModuleOp module) {
  do {
    hasChanged = false;
    module.walk<WalkOrder::PreOrder>([&](Operation *op) { visit(op); });
  } while (hasChanged);
}
