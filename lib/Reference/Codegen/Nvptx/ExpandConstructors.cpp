//===- ExpandConstructors.cpp - Builds tensors in given buffers -----------===//

#include "Reference/Codegen/Nvptx/Passes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

namespace sonde::nvptx {
#define GEN_PASS_DEF_EXPANDCONSTRUCTORSPASS
#include "Reference/Codegen/Nvptx/Passes.h.inc"
} // namespace sonde::nvptx

using namespace mlir;

static void expand(RewriterBase &rewriter, Operation *op) {
  rewriter.setInsertionPoint(op);
  TypeSwitch<Operation *>(op)
      .Case([&](tensor::GenerateOp op) {
        (void)linalg::rewriteInDestinationPassingStyle(rewriter, op);
      })
      .Case([&](tensor::ConcatOp op) {
        if (auto results = op.decomposeOperation(rewriter); succeeded(results))
          rewriter.replaceOp(op, *results);
      })
      .Case([&](tensor::SplatOp op) {
        Value empty = tensor::EmptyOp::create(
            rewriter, op.getLoc(), op.getType(), op.getDynamicSizes());
        rewriter.replaceOpWithNewOp<linalg::FillOp>(op, op.getInput(), empty);
      });
}

namespace {
struct ExpandConstructorsPass
    : sonde::nvptx::impl::ExpandConstructorsPassBase<ExpandConstructorsPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](Operation *op) { expand(rewriter, op); });
  }
};
} // namespace
