//===- Reduction.cpp - Folds a tensor over some dimensions ----------------===//

#include "Reference/TraceToLinalg/Reduction.h"
#include "Reference/Codegen/SumOrder.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace sonde::trace_to_linalg;

Reduction::Reduction(TensorBuilder &builder, Value input,
                     ArrayRef<int64_t> dims)
    : builder(builder), input{input, builder.getLoops(getRank(input))},
      count(builder.getSize(1)) {
  for (auto [dim, size] : llvm::enumerate(builder.getShape(input))) {
    bool isReduced = llvm::is_contained(dims, static_cast<int64_t>(dim));
    keptShape.push_back(isReduced ? builder.getSize(1) : size);
    if (isReduced) {
      this->dims.push_back(dim);
      count = count * size;
      continue;
    }
    shape.push_back(size);
    indices.push_back(builder.getAffineDimExpr(dim));
  }
}

SmallVector<Value>
Reduction::fold(ArrayRef<Scalar> initial,
                function_ref<Scalars(ArrayRef<Scalar>)> combine,
                ValueRange others) {
  SmallVector<Access> inputs = {input}, outputs;
  for (Value other : others)
    inputs.push_back({other, indices});
  for (Scalar element : initial)
    outputs.push_back({builder.full(shape, element), indices});
  return builder.loopOver(input.indices.size(), inputs, outputs, combine);
}

Value Reduction::sumWidely(function_ref<Scalar(ArrayRef<Scalar>)> getTerm,
                           ValueRange others) {
  Type dtype = getDType(input.tensor), type = getWideType(dtype);
  auto add = [&](ArrayRef<Scalar> x) {
    Scalar total = x.back() + getTerm(x).to(type);
    auto op = total.getSignless().getDefiningOp<arith::AddFOp>();
    if (op && type != dtype) {
      op.setFastmath(arith::FastMathFlags::reassoc);
      op->setAttr(codegen::kAnyOrderAttrName, builder.getUnitAttr());
    }
    return Scalars{total};
  };
  return fold(Scalar::get(builder, type, 0), add, others)[0];
}

Value Reduction::sumWidely() {
  return sumWidely([](ArrayRef<Scalar> x) { return x[0]; });
}

Value Reduction::sumSquaresAround(Value mean) {
  auto square = [](ArrayRef<Scalar> x) {
    Scalar deviation = x[0].to(x[1].getType()) - x[1];
    return deviation * deviation;
  };
  return sumWidely(square, mean);
}

Value Reduction::getMax() {
  return fold(getExtreme(builder, getDType(input.tensor), /*isGreatest=*/false),
              [](ArrayRef<Scalar> x) { return Scalars{max(x[0], x[1])}; })[0];
}

Value Reduction::divide(Value total, Scalar divisor) {
  return builder.map(total, getDType(total), [&](ArrayRef<Scalar> x) {
    return x[0] / divisor.to(x[0].getType());
  });
}

Type sonde::trace_to_linalg::getWideType(Type dtype) {
  Builder builder(dtype.getContext());
  if (dtype.isInteger())
    return builder.getI64Type();
  Type f64 = builder.getF64Type();
  return isa<ComplexType>(dtype) ? ComplexType::get(f64) : f64;
}
