//===- Draft.cpp - A sample with something taken out ----------------------===//

#include "Bisect/Reduce/Draft.h"
#include "Bisect/Run/LeewayAnalysis.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::bisect;

bool bisect::isScaffolding(Operation *op) {
  return op->hasTrait<OpTrait::ConstantLike>() ||
         llvm::is_contained<StringRef>({"tensor.empty", "memref.get_global"},
                                       op->getName().getStringRef());
}

/// Returns true if a run can pass and return values of this type.
static bool isPassable(Type type) {
  if (auto tensor = dyn_cast<TensorType>(type);
      tensor &&
      (!tensor.hasRank() || cast<RankedTensorType>(type).getEncoding()))
    return false;
  if (auto buffer = dyn_cast<BaseMemRefType>(type);
      buffer && (!buffer.hasRank() || buffer.getMemorySpace() ||
                 !cast<MemRefType>(type).getLayout().isIdentity()))
    return false;
  return getElementType(type).isStorable();
}

/// Returns null unless there is exactly one.
static func::ReturnOp findReturn(func::FuncOp function) {
  auto ends = function.getOps<func::ReturnOp>();
  return llvm::hasSingleElement(ends) ? *ends.begin() : nullptr;
}

Draft::Draft(func::FuncOp original, std::vector<record::Array> arrays)
    : arrays(std::move(arrays)) {
  module = cast<ModuleOp>(original->getParentOp()->clone(copies));
  entry = cast<func::FuncOp>(copies.lookup(original.getOperation()));
}

/// Returns a value that `user` can use, or null.
Value Draft::makeValue(Type type, Operation *user) {
  if (isPassable(type) &&
      user->getParentWithTrait<OpTrait::IsIsolatedFromAbove>() == entry) {
    arrays.emplace_back();
    return entry.front().addArgument(type, UnknownLoc::get(type.getContext()));
  }
  Type element = getElementTypeOrSelf(type);
  auto shaped = dyn_cast<ShapedType>(type);
  if (!element.isSignlessIntOrIndexOrFloat() || isa<BaseMemRefType>(type) ||
      (shaped && !shaped.hasStaticShape()))
    return nullptr;
  OpBuilder builder(user);
  return arith::ConstantOp::create(builder, user->getLoc(),
                                   builder.getOneAttr(type));
}

/// Has the entry return those of `values` that nothing would show any more.
void Draft::observe(ArrayRef<Value> values) {
  auto end = findReturn(entry);
  auto endsIt = [&](Operation *user) {
    return user == end || user->getName().getStringRef() == "memref.dealloc";
  };
  for (Value value : values) {
    Operation *producer = value.getDefiningOp();
    if (end && producer && producer->getBlock() == end->getBlock() &&
        !isScaffolding(producer) && isPassable(value.getType()) &&
        (isa<MemRefType>(value.getType())
             ? llvm::none_of(value.getUsers(), endsIt)
             : value.use_empty()))
      end.getOperandsMutable().append(value);
  }
}

void Draft::sweepScaffolding() {
  module->walk([](Operation *op) {
    if (isScaffolding(op) && op->use_empty())
      op->erase();
  });
}

void Draft::updateType() {
  TypeRange results = entry.getResultTypes();
  if (auto end = findReturn(entry))
    results = end.getOperandTypes();
  entry.setType(FunctionType::get(entry.getContext(),
                                  entry.front().getArgumentTypes(), results));
  entry.removeArgAttrsAttr();
  entry.removeResAttrsAttr();
}

bool Draft::cut(ArrayRef<Operation *> ops, bool forwards) {
  SetVector<Operation *> doomed;
  for (Operation *op : ops)
    doomed.insert(copies.lookup(op));
  Block *block = doomed.front()->getBlock();
  auto isDoomed = [&](Operation *op) {
    return op && doomed.contains(block->findAncestorOpInBlock(*op));
  };
  SetVector<Value> taken;
  for (Operation *op : doomed)
    op->walk([&](Operation *inner) {
      for (Value operand : inner->getOperands())
        if (!isDoomed(operand.getDefiningOp()) &&
            !isDoomed(operand.getParentBlock()->getParentOp()))
          taken.insert(operand);
    });

  bool hasForwarded = false;
  for (Operation *op : doomed) {
    for (Value result : op->getResults()) {
      if (llvm::all_of(result.getUsers(), isDoomed))
        continue;
      const auto *same = llvm::find_if(taken, [&](Value value) {
        return forwards && value.getType() == result.getType() &&
               llvm::is_contained(op->getOperands(), value);
      });
      hasForwarded |= same != taken.end();
      Value other =
          same != taken.end() ? *same : makeValue(result.getType(), op);
      if (!other)
        return false;
      result.replaceAllUsesWith(other);
    }
  }
  if (forwards && !hasForwarded)
    return false;
  for (Operation *op : llvm::reverse(doomed))
    op->erase();
  observe(taken.getArrayRef());
  sweepScaffolding();
  updateType();
  return true;
}

bool Draft::unwrap(Operation *op, unsigned region) {
  op = copies.lookup(op);
  if (!op->getRegion(region).hasOneBlock() ||
      !op->getRegion(region).front().mightHaveTerminator())
    return false;
  Block &body = op->getRegion(region).front();
  OpBuilder builder(op);
  for (BlockArgument argument : body.getArguments()) {
    Value other = argument.getType().isIndex()
                      ? arith::ConstantOp::create(builder, op->getLoc(),
                                                  builder.getIndexAttr(0))
                      : makeValue(argument.getType(), op);
    if (!other)
      return false;
    argument.replaceAllUsesWith(other);
  }
  SmallVector<Value> yielded = body.back().getOperands();
  body.back().erase();
  for (Operation &inner : body)
    if (isa<UnknownLoc>(inner.getLoc()))
      inner.setLoc(op->getLoc());
  op->getBlock()->getOperations().splice(op->getIterator(),
                                         body.getOperations());

  bool yieldsResults = ValueRange(yielded).getTypes() == op->getResultTypes();
  for (OpResult result : op->getResults()) {
    Value other = yieldsResults ? yielded[result.getResultNumber()]
                                : makeValue(result.getType(), op);
    if (!other)
      return false;
    result.replaceAllUsesWith(other);
  }
  op->erase();
  observe(yielded);
  sweepScaffolding();
  updateType();
  return true;
}

bool Draft::takeBranch(Operation *op, unsigned successor) {
  auto branch = dyn_cast<BranchOpInterface>(copies.lookup(op));
  if (!branch || successor >= branch->getNumSuccessors())
    return false;
  Block *from = branch->getBlock(), *to = branch->getSuccessor(successor);
  SmallVector<Value> operands =
      branch.getSuccessorOperands(successor).getForwardedOperands();
  if (operands.size() != to->getNumArguments())
    return false;
  entry.getContext()->loadDialect<cf::ControlFlowDialect>();
  IRRewriter rewriter(branch);
  // The branch itself must not go with what cannot be reached.
  if (!DominanceInfo().isReachableFromEntry(from))
    return false;
  auto jump = rewriter.replaceOpWithNewOp<cf::BranchOp>(branch, to, operands);
  (void)eraseUnreachableBlocks(rewriter, *from->getParent());
  if (to != from && to->getSinglePredecessor()) {
    rewriter.eraseOp(jump);
    rewriter.mergeBlocks(to, from, operands);
  }
  sweepScaffolding();
  return true;
}

bool Draft::inlineCall(func::CallOp call) {
  call = cast<func::CallOp>(copies.lookup(call.getOperation()));
  auto callee = module->lookupSymbol<func::FuncOp>(call.getCallee());
  if (!callee || !callee.getBody().hasOneBlock() || callee->isAncestor(call))
    return false;
  OpBuilder builder(call);
  IRMapping mapping;
  mapping.map(callee.getArguments(), call.getOperands());
  for (Operation &op : callee.front().without_terminator())
    builder.clone(op, mapping);
  for (auto [result, returned] :
       llvm::zip(call.getResults(), callee.front().back().getOperands()))
    result.replaceAllUsesWith(mapping.lookup(returned));
  call.erase();
  if (callee != entry && SymbolTable::symbolKnownUseEmpty(callee, *module))
    callee.erase();
  return true;
}

bool Draft::enterAt(func::FuncOp function) {
  function = cast<func::FuncOp>(copies.lookup(function.getOperation()));
  if (function == entry || function.isExternal() ||
      !llvm::all_of(function.getArgumentTypes(), isPassable) ||
      !llvm::all_of(function.getResultTypes(), isPassable))
    return false;
  std::exchange(entry, function).erase();
  entry.setPublic();
  arrays.assign(entry.getNumArguments(), {});
  return true;
}

bool Draft::dropResults(unsigned first, unsigned count) {
  auto end = findReturn(entry);
  if (!end)
    return false;
  end->eraseOperands(first, count);
  sweepScaffolding();
  updateType();
  return true;
}

bool Draft::dropDeadOps() {
  module->walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (isOpTriviallyDead(op))
      op->erase();
  });
  return true;
}

bool Draft::dropUnused() {
  for (Operation &op :
       llvm::make_early_inc_range(llvm::reverse(*module->getBody())))
    if (&op != entry && isa<SymbolOpInterface>(op) && !isa<ModuleOp>(op) &&
        op.getName().getDialectNamespace() != "transform" &&
        SymbolTable::symbolKnownUseEmpty(&op, *module))
      op.erase();
  for (unsigned index = entry.front().getNumArguments(); index-- > 0;) {
    if (!entry.getArgument(index).use_empty())
      continue;
    entry.front().eraseArgument(index);
    arrays.erase(arrays.begin() + index);
  }
  updateType();
  return true;
}
