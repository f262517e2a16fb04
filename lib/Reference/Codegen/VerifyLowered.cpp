//===- VerifyLowered.cpp - Reports what did not reach the LLVM dialect ----===//

#include "Reference/Codegen/Passes.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace sonde::codegen {
#define GEN_PASS_DEF_VERIFYLOWEREDPASS
#include "Reference/Codegen/Passes.h.inc"
} // namespace sonde::codegen

using namespace mlir;

namespace {
struct VerifyLoweredPass
    : sonde::codegen::impl::VerifyLoweredPassBase<VerifyLoweredPass> {
  using Base::Base;

  void runOnOperation() override {
    SmallVector<Operation *> left, casts;
    getOperation().getBody()->walk([&](Operation *op) {
      if (op->getName().getDialectNamespace() != "llvm" &&
          !isa<gpu::BinaryOp, gpu::LaunchFuncOp>(op))
        (isa<UnrealizedConversionCastOp>(op) ? casts : left).push_back(op);
    });
    // Casts are mostly left because of the other ops.
    for (Operation *op : left.empty() ? casts : left) {
      emitError(op->getLoc()) << "cannot compile '" << op->getName()
                              << "' for the " << (forGpu ? "GPU" : "CPU");
      signalPassFailure();
    }
    markAllAnalysesPreserved();
  }
};
} // namespace
