//===- WholeLoops.cpp - Loops that are probed from outside ----------------===//

#include "Dialect/Trace/Transforms/WholeLoops.h"
#include "Support/Walks.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace sonde;

/// A nest is judged by its arrays, which tiling and unrolling leave as they
/// are.
static constexpr int64_t kFewElements = 256;

static bool isArray(Value value) {
  return isa<BaseMemRefType, TensorType>(value.getType());
}

static bool isLongScalarNest(Operation *loop) {
  auto isWholeArrayOp = [](Operation *op) {
    return isa<linalg::LinalgOp, CallOpInterface>(op) || !op->isRegistered() ||
           (op->hasTrait<OpTrait::Elementwise>() &&
            llvm::any_of(op->getResults(), isArray));
  };
  auto isLarge = [](Value value) {
    auto type = dyn_cast<ShapedType>(value.getType());
    if (!isArray(value) || !type.hasRank())
      return false;
    return type.hasStaticShape() ? type.getNumElements() > kFewElements
                                 : type.getRank() > 1;
  };
  auto takesLargeArray = [&](Operation *op) {
    return llvm::any_of(op->getOperands(), isLarge);
  };
  return containsOp(loop, takesLargeArray) && !containsOp(loop, isWholeArrayOp);
}

bool trace::isWholeLoop(Operation *op, WholeLoops which) {
  auto loop = dyn_cast<LoopLikeOpInterface>(op);
  if (!loop || which == WholeLoops::None)
    return false;
  if (which == WholeLoops::Parallel)
    return !loop.getYieldedValuesMutable();
  return which == WholeLoops::All || isLongScalarNest(op);
}

SmallVector<Value> trace::findCapturedArrays(Operation *loop) {
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(loop->getRegions(), captured);
  return llvm::filter_to_vector(captured, [&](Value value) {
    return isArray(value) && !llvm::is_contained(loop->getOperands(), value);
  });
}
