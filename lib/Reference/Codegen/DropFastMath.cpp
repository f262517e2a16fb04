//===- DropFastMath.cpp - Makes arithmetic strict -------------------------===//
//
// With `fastmath`, LLVM rounds a product and a sum once if they share a loop. A
// probe between them decides that, and must not change a result.
//
//===----------------------------------------------------------------------===//

#include "Reference/Codegen/Passes.h"
#include "Reference/Codegen/SumOrder.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace sonde::codegen {
#define GEN_PASS_DEF_DROPFASTMATHPASS
#include "Reference/Codegen/Passes.h.inc"
} // namespace sonde::codegen

using namespace mlir;

namespace {
struct DropFastMathPass
    : sonde::codegen::impl::DropFastMathPassBase<DropFastMathPass> {
  void runOnOperation() override {
    auto strict = arith::FastMathFlagsAttr::get(&getContext(),
                                                arith::FastMathFlags::none);
    auto wrapping = arith::IntegerOverflowFlagsAttr::get(
        &getContext(), arith::IntegerOverflowFlags::none);
    getOperation().walk([&](Operation *op) {
      if (op->removeAttr(sonde::codegen::kAnyOrderAttrName))
        return;
      if (auto real = dyn_cast<arith::ArithFastMathInterface>(op);
          real && real.getFastMathFlagsAttr())
        op->setAttr(real.getFastMathAttrName(), strict);
      if (auto integer =
              dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op))
        op->setAttr(integer.getIntegerOverflowAttrName(), wrapping);
    });
  }
};
} // namespace
