//===- Snapshots.cpp - Copies that keep ops in place ----------------------===//

#include "Dialect/Trace/Transforms/Snapshots.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;

static bool isInTensorLoop(Value value) {
  for (Operation *parent = value.getParentRegion()->getParentOp(); parent;
       parent = parent->getParentOp())
    if (auto loop = dyn_cast<LoopLikeOpInterface>(parent);
        loop &&
        llvm::any_of(loop.getInits().getTypes(), llvm::IsaPred<TensorType>))
      return true;
  return false;
}

bool sonde::trace::needsSnapshot(OpOperand &operand) {
  auto probe = cast<DebugOp>(operand.getOwner());
  OperandRange outputs = probe.getOutputs();
  Type type = operand.get().getType();
  if (probe.getPhase() == Phase::Pre || !isa<TensorType>(type) ||
      operand.getOperandNumber() < outputs.size())
    return false;
  if (isa<UnrankedTensorType>(type))
    return true;
  return llvm::is_contained(outputs.getTypes(), type) &&
         (outputs[0]
              .getDefiningOp<bufferization::MaterializeInDestinationOp>() ||
          isInTensorLoop(operand.get()));
}

Value sonde::trace::createSnapshot(OpBuilder &builder, Value tensor) {
  builder.setInsertionPointAfterValue(tensor);
  auto type = dyn_cast<RankedTensorType>(tensor.getType());
  if (!type)
    return tensor;
  return bufferization::AllocTensorOp::create(builder, tensor.getLoc(), type,
                                              /*dynamicSizes=*/ValueRange(),
                                              /*copy=*/tensor);
}
