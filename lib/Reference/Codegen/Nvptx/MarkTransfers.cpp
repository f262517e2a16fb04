//===- MarkTransfers.cpp - Where tensors enter and leave the device -------===//
//
// Every tensor becomes a buffer on the device, but for those that the host
// hands over or takes: the arguments and results of public and external
// functions, and the program's own memrefs.
//
//===----------------------------------------------------------------------===//

#include "Reference/Codegen/Nvptx/Passes.h"
#include "Support/DeviceMemory.h"
#include "Support/Rewrites.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace sonde::nvptx {
#define GEN_PASS_DEF_MARKTRANSFERSPASS
#include "Reference/Codegen/Nvptx/Passes.h.inc"
} // namespace sonde::nvptx

using namespace mlir;
using namespace sonde;

static Value copyTo(OpBuilder &builder, Value tensor, Attribute space) {
  auto copy = bufferization::AllocTensorOp::create(
      builder, tensor.getLoc(), cast<RankedTensorType>(tensor.getType()),
      ValueRange(), tensor);
  copy.setMemorySpaceAttr(space);
  return copy;
}

static LogicalResult refuseUnranked(Location loc) {
  return emitError(loc, "a tensor needs a rank to move between host and GPU");
}

static LogicalResult upload(Value value) {
  if (!isa<TensorType>(value.getType()) || value.use_empty())
    return success();
  if (!isa<RankedTensorType>(value.getType()))
    return refuseUnranked(value.getLoc());
  // The host reads its own copy, outside any op that may become a kernel.
  SmallVector<OpOperand *> uses;
  for (OpOperand &use : value.getUses())
    if (!isa<tensor::ExtractOp, tensor::DimOp>(use.getOwner()) ||
        !isa<func::FuncOp>(use.getOwner()->getParentOp()))
      uses.push_back(&use);
  if (uses.empty())
    return success();
  OpBuilder builder(value.getContext());
  builder.setInsertionPointAfterValue(value);
  Value copy = copyTo(builder, value, getGlobalMemorySpace(value.getContext()));
  for (OpOperand *use : uses)
    use->set(copy);
  return success();
}

static LogicalResult download(OpOperand &operand) {
  Value value = operand.get();
  if (!isa<TensorType>(value.getType()))
    return success();
  if (auto cast = value.getDefiningOp<tensor::CastOp>();
      cast && !cast.getType().hasRank())
    value = cast.getSource();
  if (!isa<RankedTensorType>(value.getType()))
    return refuseUnranked(operand.getOwner()->getLoc());
  OpBuilder builder(operand.getOwner());
  operand.set(builder.createOrFold<tensor::CastOp>(
      value.getLoc(), operand.get().getType(),
      copyTo(builder, value, builder.getI64IntegerAttr(0))));
  return success();
}

namespace {
struct MarkTransfersPass
    : nvptx::impl::MarkTransfersPassBase<MarkTransfersPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    SymbolTableCollection tables;
    SymbolUsers users(module);
    SmallVector<Value> arriving;
    SmallVector<OpOperand *> leaving;
    auto addOperands = [&](Operation *op) {
      llvm::append_range(leaving,
                         llvm::make_pointer_range(op->getOpOperands()));
    };

    for (auto function : llvm::to_vector(module.getOps<func::FuncOp>())) {
      if (function.isExternal()) {
        for (Operation *call : users.get(function)) {
          addOperands(call);
          llvm::append_range(arriving, call->getResults());
        }
      } else if (function.isPublic()) {
        if (!users.get(function).empty())
          splitOffBody(function, tables, users);
        llvm::append_range(arriving, function.getArguments());
        llvm::for_each(function.getOps<func::ReturnOp>(), addOperands);
      }
    }
    auto isOnHost = [](Value buffer) {
      auto type = dyn_cast<BaseMemRefType>(buffer.getType());
      return type && !type.getMemorySpace();
    };
    module.walk([&](Operation *op) {
      if (isa<bufferization::ToTensorOp>(op) && isOnHost(op->getOperand(0)))
        arriving.push_back(op->getResult(0));
      if (isa<bufferization::ToBufferOp>(op) && isOnHost(op->getResult(0)))
        addOperands(op);
    });

    for (Value value : arriving)
      if (failed(upload(value)))
        signalPassFailure();
    for (OpOperand *operand : leaving)
      if (failed(download(*operand)))
        signalPassFailure();
  }
};
} // namespace
