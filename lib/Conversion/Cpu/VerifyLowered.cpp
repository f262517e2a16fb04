//===- VerifyLowered.cpp - Reports what did not reach the LLVM dialect ----===//

#include "Conversion/Cpu/Passes.h"

namespace sonde::cpu {
#define GEN_PASS_DEF_VERIFYLOWEREDPASS
#include "Conversion/Cpu/Passes.h.inc"
} // namespace sonde::cpu

using namespace mlir;

namespace {
struct VerifyLoweredPass
    : sonde::cpu::impl::VerifyLoweredPassBase<VerifyLoweredPass> {
  void runOnOperation() override {
    SmallVector<Operation *> left, casts;
    getOperation().getBody()->walk([&](Operation *op) {
      if (op->getName().getDialectNamespace() != "llvm")
        (isa<UnrealizedConversionCastOp>(op) ? casts : left).push_back(op);
    });
    // Casts are mostly left because of the other ops.
    for (Operation *op : left.empty() ? casts : left) {
      emitError(op->getLoc())
          << "cannot compile '" << op->getName() << "' for the CPU";
      signalPassFailure();
    }
    markAllAnalysesPreserved();
  }
};
} // namespace
