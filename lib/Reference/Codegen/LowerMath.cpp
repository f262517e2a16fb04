//===- LowerMath.cpp - Chooses how math functions are computed ------------===//
//
// A call of libm keeps a loop from being vectorized, so the functions that
// models use most become polynomials, which give the same bits in any lane.
//
//===----------------------------------------------------------------------===//

#include "Reference/Codegen/Passes.h"
#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/DialectConversion.h"

#include <cmath>

namespace sonde::codegen {
#define GEN_PASS_DEF_LOWERMATHPASS
#include "Reference/Codegen/Passes.h.inc"
} // namespace sonde::codegen

using namespace mlir;

/// The polynomial gives 0 where the result is subnormal, which would change
/// where a later logarithm or division first goes wrong.
static void keepSubnormals(math::ExpOp op) {
  constexpr float kShift = 32, kBelow = -80;
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  auto get = [&](float number) -> Value {
    return arith::ConstantOp::create(builder, builder.getF32FloatAttr(number));
  };
  Value x = op.getOperand();
  Value isTiny =
      arith::CmpFOp::create(builder, arith::CmpFPredicate::OLT, x, get(kBelow));
  op.setOperand(arith::AddFOp::create(
      builder, x,
      arith::SelectOp::create(builder, isTiny, get(kShift), get(0))));
  Value scale =
      arith::SelectOp::create(builder, isTiny, get(std::exp(-kShift)), get(1));
  builder.setInsertionPointAfter(op);
  auto scaled = arith::MulFOp::create(builder, op, scale);
  op.getResult().replaceAllUsesExcept(scaled, scaled);
}

/// The polynomial reaches 1 too early, which would make an infinity of a later
/// `log(1 - y)`. Far from 0, `1 - 2 / (exp(2x) + 1)` loses no digits.
static void keepBelowOne(math::TanhOp op) {
  constexpr float kFar = 2;
  ImplicitLocOpBuilder builder(op.getLoc(), op.getContext());
  builder.setInsertionPointAfter(op);
  auto get = [&](float number) -> Value {
    return arith::ConstantOp::create(builder, builder.getF32FloatAttr(number));
  };
  Value size = math::AbsFOp::create(builder, op.getOperand());
  Value power =
      math::ExpOp::create(builder, arith::AddFOp::create(builder, size, size));
  Value gap = arith::DivFOp::create(
      builder, get(2), arith::AddFOp::create(builder, power, get(1)));
  Value far = math::CopySignOp::create(
      builder, arith::SubFOp::create(builder, get(1), gap), op.getOperand());
  Value isFar = arith::CmpFOp::create(builder, arith::CmpFPredicate::OGT, size,
                                      get(kFar));
  auto chosen = arith::SelectOp::create(builder, isFar, far, op);
  op.getResult().replaceAllUsesExcept(chosen, chosen);
}

namespace {
struct LowerMathPass : sonde::codegen::impl::LowerMathPassBase<LowerMathPass> {
  void runOnOperation() override {
    auto isF32 = [](Operation *op) {
      return op->getResult(0).getType().isF32();
    };
    getOperation().walk([&](math::ExpOp op) {
      if (isF32(op))
        keepSubnormals(op);
    });
    getOperation().walk([&](math::TanhOp op) {
      if (isF32(op))
        keepBelowOne(op);
    });

    // Upstream's widening of narrow floats allows a rounding to be folded away.
    getOperation().walk([](arith::TruncFOp op) { op.removeFastmathAttr(); });

    ConversionTarget target(getContext());
    target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
    target.addDynamicallyLegalOp<math::ExpOp, math::TanhOp>(std::not_fn(isF32));
    // LLVM lacks these, or upstream expands them in ways that lose digits.
    target.addIllegalOp<math::AcoshOp, math::AsinhOp, math::AtanhOp,
                        math::CbrtOp, math::ErfOp, math::ErfcOp, math::ExpM1Op,
                        math::Log1pOp>();
    target.addIllegalOp<arith::CeilDivSIOp, arith::CeilDivUIOp,
                        arith::FloorDivSIOp>();
    // LLVM would call a library for each of these.
    target.addDynamicallyLegalOp<arith::TruncFOp>([](arith::TruncFOp op) {
      return !getElementTypeOrSelf(op.getIn()).isF32() ||
             op.getRoundingmode() ||
             !getElementTypeOrSelf(op.getType()).isBF16();
    });
    RewritePatternSet patterns(&getContext());
    arith::populateCeilFloorDivExpandOpsPatterns(patterns);
    arith::populateExpandBFloat16Patterns(patterns);
    populateMathToLibmConversionPatterns(patterns);
    populateMathPolynomialApproximationPatterns(
        patterns,
        [](StringRef name) {
          return llvm::is_contained({math::ErfOp::getOperationName(),
                                     math::ExpOp::getOperationName(),
                                     math::TanhOp::getOperationName()},
                                    name);
        },
        /*benefit=*/2);
    if (failed(applyPartialConversion(getOperation(), target,
                                      std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace
