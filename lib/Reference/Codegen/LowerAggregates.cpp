//===- LowerAggregates.cpp - Lowers the ops that stand for several --------===//

#include "Reference/Codegen/LowerPacks.h"
#include "Reference/Codegen/Passes.h"
#include "mlir/Conversion/TosaToArith/TosaToArith.h"
#include "mlir/Conversion/TosaToLinalg/TosaToLinalg.h"
#include "mlir/Conversion/TosaToSCF/TosaToSCF.h"
#include "mlir/Conversion/TosaToTensor/TosaToTensor.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Pass/PassManager.h"

namespace sonde::codegen {
#define GEN_PASS_DEF_LOWERAGGREGATESPASS
#include "Reference/Codegen/Passes.h.inc"
} // namespace sonde::codegen

using namespace mlir;

static OpPassManager getTosaPipeline() {
  OpPassManager passes(ModuleOp::getOperationName());
  passes.addNestedPass<func::FuncOp>(createTosaToSCFPass());
  tosa::addTosaToLinalgPasses(passes, {}, {},
                              /*validationOptions=*/std::nullopt);
  TosaToArithPassOptions arith;
  arith.includeApplyRescale = true;
  passes.addPass(createTosaToTensorPass());
  passes.addPass(createTosaToArithPass(arith));
  return passes;
}

/// Upstream cannot work out the strides if one size splits into several
/// dynamic ones.
static void lowerExpansion(RewriterBase &rewriter, tensor::ExpandShapeOp op) {
  auto isDynamic = [&](int64_t dim) { return op.getType().isDynamicDim(dim); };
  if (llvm::all_of(op.getReassociationIndices(), [&](const auto &group) {
        return llvm::count_if(group, isDynamic) < 2;
      }))
    return;
  Value sizes = tensor::FromElementsOp::create(
      rewriter, op.getLoc(),
      getValueOrCreateConstantIndexOp(rewriter, op.getLoc(),
                                      op.getMixedOutputShape()));
  rewriter.replaceOpWithNewOp<tensor::ReshapeOp>(op, op.getType(), op.getSrc(),
                                                 sizes);
}

/// Upstream decomposes a softmax only on tensors.
static linalg::SoftmaxOp moveToTensors(RewriterBase &rewriter,
                                       linalg::SoftmaxOp op) {
  ImplicitLocOpBuilder builder(op.getLoc(), rewriter);
  Value input = bufferization::ToTensorOp::create(
      builder, memref::getTensorTypeFromMemRefType(op.getInput().getType()),
      op.getInput(), /*restrict=*/true, /*writable=*/false);
  Value room = tensor::EmptyOp::create(
      builder, memref::getMixedSizes(builder, op.getLoc(), op.getOutput()),
      op.getOutputOperandType().getElementType());
  auto moved = linalg::SoftmaxOp::create(builder, room.getType(), input, room,
                                         op.getDimension());
  bufferization::MaterializeInDestinationOp::create(
      builder, Type(), moved->getResult(0), op.getOutput(), /*restrict=*/false,
      /*writable=*/true);
  rewriter.eraseOp(op);
  rewriter.setInsertionPoint(moved);
  return moved;
}

static LogicalResult decompose(RewriterBase &rewriter, Operation *op) {
  rewriter.setInsertionPoint(op);
  if (auto pack = dyn_cast<linalg::PackOp>(op)) {
    if (pack.getDestType().hasStaticShape() && pack.getInnerTiles().empty())
      return linalg::lowerPack(rewriter, pack);
    sonde::codegen::lowerByElement(rewriter, pack);
    return success();
  }
  if (auto unpack = dyn_cast<linalg::UnPackOp>(op)) {
    if (unpack.getSourceType().hasStaticShape() &&
        unpack.getInnerTiles().empty())
      return linalg::lowerUnPack(rewriter, unpack);
    sonde::codegen::lowerByElement(rewriter, unpack);
    return success();
  }
  if (auto expansion = dyn_cast<tensor::ExpandShapeOp>(op)) {
    lowerExpansion(rewriter, expansion);
    return success();
  }
  if (auto softmax = dyn_cast<linalg::SoftmaxOp>(op);
      softmax && softmax.hasPureBufferSemantics())
    op = moveToTensors(rewriter, softmax);
  auto aggregate = dyn_cast<linalg::AggregatedOpInterface>(op);
  if (!aggregate)
    return success();
  FailureOr<SmallVector<Value>> results =
      aggregate.decomposeOperation(rewriter);
  if (succeeded(results))
    rewriter.replaceOp(op, *results);
  return results;
}

namespace {
struct LowerAggregatesPass
    : sonde::codegen::impl::LowerAggregatesPassBase<LowerAggregatesPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<bufferization::BufferizationDialect>();
    getTosaPipeline().getDependentDialects(registry);
  }

  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    bool hasTosa = false;
    getOperation().walk([&](Operation *op) {
      hasTosa |= op->getName().getDialectNamespace() == "tosa";
      if (!op->isRegistered() || failed(decompose(rewriter, op))) {
        emitError(op->getLoc()) << "cannot compile '" << op->getName()
                                << "' for the " << (forGpu ? "GPU" : "CPU");
        signalPassFailure();
      }
    });
    // It canonicalizes several times, which is slow on a long trace.
    OpPassManager tosaPipeline = getTosaPipeline();
    if (hasTosa && failed(runPipeline(tosaPipeline, getOperation())))
      signalPassFailure();
  }
};
} // namespace
