//===- ReadLifting.cpp - Keeps a read's arithmetic on the device ----------===//

#include "Dialect/Trace/Transforms/ReadLifting.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace sonde::trace;

struct ReadLifter::Plan {
  void add(Value scalar, Value from) { scalars.try_emplace(scalar, from); }

  /// The scalars that become tensors, each with one that it is computed from.
  llvm::MapVector<Value, Value> scalars;
  llvm::SetVector<Operation *> branches;
  /// Each loop-carried scalar, as its loop's result.
  llvm::SetVector<Value> carried;
  /// Yields that are fine only if their `scf.if` turns out to be converted.
  SmallVector<OpOperand *> armYields;
};

static bool isScalar(Type type) { return type.isIntOrIndexOrFloat(); }

static bool isScalarArithmetic(Operation *op) {
  return OpTrait::hasElementwiseMappableTraits(op) && isMemoryEffectFree(op) &&
         op->getNumResults() == 1 && isScalar(op->getResult(0).getType());
}

static bool hasFixedSize(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return isScalar(type) || (tensor && tensor.hasStaticShape());
}

/// Returns true if `use` gives one scalar to every element of a tensor.
static bool isSpread(OpOperand &use) {
  Operation *op = use.getOwner();
  if (use.getOperandNumber() != 0 || op->getNumResults() != 1)
    return false;
  auto type = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  if (isa<arith::SelectOp>(op))
    return type && type.hasStaticShape();
  return type && type.getElementType() == use.get().getType() &&
         (isa<tensor::SplatOp, linalg::FillOp>(op) ||
          (isa<tensor::FromElementsOp>(op) && op->getNumOperands() == 1));
}

bool ReadLifter::canRunBothArms(scf::IfOp branch) const {
  if (!llvm::all_of(branch.getResultTypes(), hasFixedSize))
    return false;
  // Slices, reads and these divisions count as pure, but the branch may be what
  // keeps them in bounds, or their divisor from zero.
  auto isCheapAndSafe = [](Operation &op) {
    return isPure(&op) &&
           !isa<arith::RemSIOp, arith::RemUIOp, arith::FloorDivSIOp>(op) &&
           llvm::all_of(op.getOperandTypes(), hasFixedSize) &&
           (op.hasTrait<OpTrait::Elementwise>() ||
            op.hasTrait<OpTrait::ConstantLike>() ||
            isa<tensor::SplatOp, tensor::FromElementsOp>(op)) &&
           llvm::all_of(op.getResultTypes(), hasFixedSize);
  };
  size_t numOps = 0;
  for (Region &arm : branch->getRegions()) {
    for (Block &block : arm) {
      numOps += llvm::range_size(block.without_terminator());
      if (!llvm::all_of(block.without_terminator(), isCheapAndSafe))
        return false;
    }
  }
  return numOps <= maxArmOps;
}

bool ReadLifter::planUse(OpOperand &use, Operation *read, Plan &plan) const {
  Operation *user = use.getOwner();
  if (mustStayOnHost.contains(user))
    return false;
  // What a linalg body or a kernel captures has to stay a scalar.
  for (Region *region = user->getParentRegion();
       !region->isAncestor(read->getParentRegion());
       region = region->getParentRegion())
    if (!isa<scf::IfOp, scf::ForOp>(region->getParentOp()))
      return false;

  if (isScalarArithmetic(user)) {
    plan.add(user->getResult(0), use.get());
    return true;
  }
  if (auto branch = dyn_cast<scf::IfOp>(user)) {
    plan.branches.insert(branch);
    for (Value result : branch.getResults())
      if (isScalar(result.getType()))
        plan.add(result, use.get());
    return canRunBothArms(branch);
  }
  if (!isa<scf::YieldOp>(user))
    return isSpread(use);
  if (isa<scf::IfOp>(user->getParentOp())) {
    plan.armYields.push_back(&use);
    return true;
  }
  auto loop = dyn_cast<scf::ForOp>(user->getParentOp());
  if (!loop || !loop->isAncestor(read))
    return false;
  plan.carried.insert(loop.getResult(use.getOperandNumber()));
  plan.add(loop.getRegionIterArg(use.getOperandNumber()), use.get());
  return true;
}

static Type getLiftedType(Type scalar) {
  return RankedTensorType::get({}, scalar);
}

/// Makes a scalar operand a 0-d tensor. The scalar travels as a fill argument.
static void liftOperand(OpOperand &operand) {
  Value value = operand.get();
  OpBuilder builder(operand.getOwner());
  if (isScalar(value.getType()))
    operand.set(tensor::FromElementsOp::create(
        builder, value.getLoc(), getLiftedType(value.getType()), value));
}

/// Runs both arms, and selects between their results. Multiplying by the
/// condition would let a NaN through from the other arm.
static void convertToSelects(scf::IfOp branch,
                             llvm::SetVector<Value> &scalars) {
  OpBuilder builder(branch);
  for (Region &arm : branch->getRegions())
    for (Block &block : arm)
      for (Operation &op :
           llvm::make_early_inc_range(block.without_terminator()))
        op.moveBefore(branch);
  for (OpResult result : branch.getResults()) {
    unsigned index = result.getResultNumber();
    Value select =
        arith::SelectOp::create(builder, branch.getLoc(), branch.getCondition(),
                                branch.thenYield().getOperand(index),
                                branch.elseYield().getOperand(index));
    result.replaceAllUsesWith(select);
    if (scalars.remove(result))
      scalars.insert(select);
  }
  branch.erase();
}

/// Rewrites an op that spreads a scalar, now that this is a 0-d tensor.
static void convertSpread(Operation *op) {
  OpBuilder builder(op);
  Value spread = op->getOperand(0);
  auto type = cast<RankedTensorType>(op->getResult(0).getType())
                  .clone(getElementTypeOrSelf(spread));
  if (spread.getType() != type) {
    auto splat = dyn_cast<tensor::SplatOp>(op);
    Value init = isa<linalg::FillOp>(op)
                     ? op->getOperand(1)
                     : tensor::EmptyOp::create(builder, op->getLoc(), type,
                                               splat ? splat.getDynamicSizes()
                                                     : ValueRange());
    spread = linalg::BroadcastOp::create(
                 builder, op->getLoc(), spread, init,
                 llvm::to_vector(llvm::seq<int64_t>(type.getRank())))
                 ->getResult(0);
  }
  if (isa<arith::SelectOp>(op))
    return op->setOperand(0, spread);
  op->getResult(0).replaceAllUsesWith(spread);
  op->erase();
}

/// Returns the element that `read` reads, as a 0-d tensor.
static Value sliceElement(tensor::ExtractOp read) {
  Type type = getLiftedType(read.getType());
  if (read.getTensor().getType() == type)
    return read.getTensor();
  // Constant indices stay operands: a static slice out of bounds does not
  // verify, even where it never runs.
  OpBuilder builder(read);
  SmallVector<OpFoldResult> ones(read.getIndices().size(),
                                 builder.getIndexAttr(1));
  return tensor::ExtractSliceOp::create(
      builder, read.getLoc(), cast<RankedTensorType>(type), read.getTensor(),
      llvm::to_vector_of<OpFoldResult>(read.getIndices()), ones, ones);
}

/// Makes a loop carry a tensor, and returns the read of it after the loop.
static tensor::ExtractOp convertCarried(OpResult result) {
  auto loop = cast<scf::ForOp>(result.getOwner());
  liftOperand(loop.getInitArgsMutable()[result.getResultNumber()]);
  result.setType(getLiftedType(result.getType()));
  OpBuilder builder(loop.getContext());
  builder.setInsertionPointAfter(loop);
  auto read =
      tensor::ExtractOp::create(builder, loop.getLoc(), result, ValueRange());
  result.replaceAllUsesExcept(read, read);
  return read;
}

/// Bufferization needs a loop to yield the buffer that it was given.
static void yieldInPlace(OpResult result) {
  auto loop = cast<scf::ForOp>(result.getOwner());
  BlockArgument carried = loop.getTiedLoopRegionIterArg(result);
  OpOperand *yielded = loop.getTiedLoopYieldedValue(carried);
  OpBuilder builder(yielded->getOwner());
  yielded->set(linalg::CopyOp::create(builder, loop.getLoc(), yielded->get(),
                                      Value(carried))
                   .getResult(0));
}

LogicalResult ReadLifter::lift(tensor::ExtractOp read,
                               SmallVectorImpl<tensor::ExtractOp> &newReads) {
  if (!isScalar(read.getType()) || read.getTensor().getType().getEncoding())
    return failure();

  Plan plan;
  plan.add(read, nullptr);
  for (size_t i = 0; i < plan.scalars.size(); ++i) {
    Value scalar = plan.scalars.begin()[i].first;
    if (!blocked.contains(scalar) &&
        llvm::all_of(scalar.getUses(),
                     [&](OpOperand &use) { return planUse(use, read, plan); }))
      continue;
    // Many reads can feed one long chain. None has to walk it again.
    for (; scalar; scalar = plan.scalars.lookup(scalar))
      blocked.insert(scalar);
    return failure();
  }
  // Each carried value is read after its loop, and one read must not make two.
  if (plan.carried.size() > 1 ||
      !llvm::all_of(plan.armYields, [&](OpOperand *yield) {
        return plan.branches.contains(yield->getOwner()->getParentOp());
      }))
    return failure();

  llvm::SetVector<Value> scalars(llvm::from_range,
                                 llvm::make_first_range(plan.scalars));
  for (Value result : plan.carried)
    newReads.push_back(convertCarried(cast<OpResult>(result)));
  for (Operation *branch : plan.branches)
    convertToSelects(cast<scf::IfOp>(branch), scalars);

  llvm::SetVector<Operation *> spreads;
  for (Value scalar : scalars)
    for (OpOperand &use : scalar.getUses())
      if (isSpread(use))
        spreads.insert(use.getOwner());
  scalars.remove(read);
  read.replaceAllUsesWith(sliceElement(read));
  read.erase();
  for (Value scalar : scalars)
    scalar.setType(getLiftedType(scalar.getType()));
  for (Value scalar : scalars)
    if (Operation *op = scalar.getDefiningOp())
      llvm::for_each(op->getOpOperands(), liftOperand);
  llvm::for_each(spreads, convertSpread);
  for (Value result : plan.carried)
    yieldInPlace(cast<OpResult>(result));
  return success();
}
