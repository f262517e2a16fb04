//===- Lowering.cpp - Lowers the dialect to LLVM --------------------------===//

#include "Npu.h"
#include "mlir/Conversion/ConvertToLLVM/ToLLVMPass.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Pass/PassManager.h"
#include "sonde/Dialect/Trace/IR/TraceDialect.h"

using namespace mlir;

namespace {
struct LowerNpuPass : PassWrapper<LowerNpuPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LowerNpuPass)

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<arith::ArithDialect, tensor::TensorDialect>();
  }

  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation()->walk([&](Operation *op) {
      rewriter.setInsertionPoint(op);
      if (auto broadcast = dyn_cast<npu::BroadcastOp>(op)) {
        rewriter.replaceOpWithNewOp<tensor::SplatOp>(op, broadcast.getValue(),
                                                     broadcast.getType());
      } else if (auto fetch = dyn_cast<npu::FetchOp>(op)) {
        Value first = arith::ConstantOp::create(rewriter, op->getLoc(),
                                                rewriter.getIndexAttr(0));
        rewriter.replaceOpWithNewOp<tensor::ExtractOp>(op, fetch.getTensor(),
                                                       first);
      } else if (auto unpack = dyn_cast<npu::UnpackOp>(op)) {
        if (auto pack = unpack.getPacked().getDefiningOp<npu::PackOp>())
          rewriter.replaceOp(op, pack.getTensor());
      }
    });
    getOperation()->walk([](npu::PackOp pack) {
      if (pack->use_empty())
        pack.erase();
    });
  }
};
} // namespace

void npu::addLowering(OpPassManager &passes) {
  passes.addPass(std::make_unique<LowerNpuPass>());
  passes.addPass(createConvertElementwiseToLinalgPass());
  bufferization::OneShotBufferizePassOptions options;
  options.bufferizeFunctionBoundaries = true;
  passes.addPass(bufferization::createOneShotBufferizePass(options));
  passes.addPass(createConvertLinalgToLoopsPass());
  passes.addPass(createSCFToControlFlowPass());
  passes.addPass(createConvertToLLVMPass());
  passes.addPass(createReconcileUnrealizedCastsPass());
}

void npu::registerDialects(DialectRegistry &registry) {
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registry.insert<NpuDialect, sonde::trace::TraceDialect>();
}
