//===- Literal.cpp - Keeps a lowering from optimising ---------------------===//

#include "Bisect/Run/Literal.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace sonde;

static constexpr StringLiteral kOpaqueOp = "sonde_bisect.opaque";

/// The region of such an op holds nothing else.
static bool isMasked(Operation *op) {
  return op->getParentOp()->getName().getStringRef() == "vector.mask";
}

void bisect::hideOperands(ModuleOp module) {
  // Some passes crash on an op whose dialect is not loaded.
  module.getContext()->getOrLoadDynamicDialect(kOpaqueOp.split('.').first,
                                               [](DynamicDialect *) {});
  module.getBody()->walk([](Operation *op) {
    StringRef dialect = op->getName().getDialectNamespace();
    if (!llvm::is_contained<StringRef>({"arith", "index", "math", "vector"},
                                       dialect) ||
        isMasked(op) || op->getNumRegions() > 0)
      return;
    OpBuilder builder(op);
    StringAttr name = builder.getStringAttr(kOpaqueOp);
    for (OpOperand &operand : op->getOpOperands()) {
      Type type = operand.get().getType();
      if (isa<VectorType>(type) ||
          (dialect != "vector" && type.isIntOrIndexOrFloat()))
        operand.set(builder.create(op->getLoc(), name, operand.get(), type)
                        ->getResult(0));
    }
  });
}

void bisect::showOperands(ModuleOp module) {
  module.walk([](Operation *op) {
    if (op->getName().getStringRef() != kOpaqueOp)
      return;
    op->replaceAllUsesWith(op->getOperands());
    op->erase();
  });
}

void bisect::separateEmptyTensors(ModuleOp module) {
  module.walk([](ub::PoisonOp op) {
    auto type = dyn_cast<RankedTensorType>(op.getType());
    if (!type)
      return;
    op.getContext()->loadDialect<tensor::TensorDialect>();
    ImplicitLocOpBuilder builder(op.getLoc(), op);
    Value zero = arith::ConstantOp::create(builder, builder.getIndexAttr(0));
    op.replaceAllUsesWith(Value(tensor::EmptyOp::create(
        builder, type, SmallVector<Value>(type.getNumDynamicDims(), zero))));
    op.erase();
  });
  module.walk([](tensor::EmptyOp op) {
    OpBuilder builder(op);
    while (!op->use_empty() && !op->hasOneUse())
      op->use_begin()->set(builder.clone(*op)->getResult(0));
  });
}

/// Any function but the entry may be called from a loop.
static bool runsOnce(Operation *op) {
  for (; !isa<FunctionOpInterface>(op); op = op->getParentOp())
    if (!op->getParentOp() || !op->getParentRegion()->hasOneBlock() ||
        isa<LoopLikeOpInterface>(op->getParentOp()))
      return false;
  return cast<FunctionOpInterface>(op).isPublic();
}

static void copyBeforeWrites(ModuleOp module, bool includesLoops) {
  using namespace bufferization;
  module.getContext()->loadDialect<BufferizationDialect>();
  BufferizationOptions options;
  AnalysisState state(options);
  module.walk([&](BufferizableOpInterface op) {
    // A callee makes its own copies, and the others have to write in place.
    if (isa<CallOpInterface, MaterializeInDestinationOp,
            tensor::ParallelInsertSliceOp>(*op) ||
        (!includesLoops && !runsOnce(op)))
      return;
    OpBuilder builder(isMasked(op) ? op->getParentOp() : op.getOperation());
    for (OpOperand &operand : op->getOpOperands()) {
      auto type = dyn_cast<RankedTensorType>(operand.get().getType());
      if (type && op.bufferizesToMemoryWrite(operand, state))
        operand.set(AllocTensorOp::create(builder, op->getLoc(), type,
                                          ValueRange(), operand.get()));
    }
  });
}

void bisect::copyWrittenTensors(ModuleOp module) {
  copyBeforeWrites(module, /*includesLoops=*/true);
}

void bisect::copyTensorsWrittenOnce(ModuleOp module) {
  copyBeforeWrites(module, /*includesLoops=*/false);
}
