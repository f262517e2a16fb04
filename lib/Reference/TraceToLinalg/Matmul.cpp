//===- Matmul.cpp - Lowers products of matrices ---------------------------===//

#include "Reference/TraceToLinalg/Lowerings.h"

using namespace mlir;
using namespace sonde::trace_to_linalg;

Value sonde::trace_to_linalg::contract(TensorBuilder &builder, int64_t numLoops,
                                       Access lhs, Access rhs,
                                       const Access &sum) {
  Type dtype = getDType(sum.tensor);
  lhs.tensor = builder.convert(lhs.tensor, dtype);
  rhs.tensor = builder.convert(rhs.tensor, dtype);
  return builder.loopOver(numLoops, {lhs, rhs}, sum, [](ArrayRef<Scalar> x) {
    return Scalars{x[2] + x[0] * x[1]};
  })[0];
}

static Value makeZeros(TensorBuilder &builder, ArrayRef<Scalar> shape,
                       Type dtype) {
  return builder.full(shape, Scalar::get(builder, getComputeType(dtype), 0));
}

/// A vector has no row, on the left, or no column, on the right.
Value sonde::trace_to_linalg::multiplyMatrices(TensorBuilder &builder,
                                               Value lhs, Value rhs) {
  Shape lhsBatch = builder.getShape(lhs), rhsBatch = builder.getShape(rhs);
  Scalar depth = lhsBatch.pop_back_val();
  Scalar rows = getRank(lhs) > 1 ? lhsBatch.pop_back_val() : Scalar();
  Scalar columns = getRank(rhs) > 1 ? rhsBatch.pop_back_val() : Scalar();
  builder.require(eq(depth, rhsBatch.pop_back_val()),
                  "the inner sizes of the matrices differ");
  Shape shape = builder.broadcastShapes({lhsBatch, rhsBatch});
  Access left{lhs, builder.broadcast(lhsBatch, shape)};
  Access right{rhs, builder.broadcast(rhsBatch, shape)};

  AffineExpr inner = builder.getAffineDimExpr(
      shape.size() + static_cast<bool>(rows) + static_cast<bool>(columns));
  right.indices.push_back(inner);
  for (auto [size, operand] : {std::pair(rows, &left), {columns, &right}}) {
    if (!size)
      continue;
    operand->indices.push_back(builder.getAffineDimExpr(shape.size()));
    shape.push_back(size);
  }
  left.indices.push_back(inner);
  Access sum{makeZeros(builder, shape, getDType(lhs)),
             builder.getLoops(shape.size())};
  return contract(builder, shape.size() + 1, left, right, sum);
}

static Object lowerMatmul(const Call &call) {
  Value lhs = call(0, "input").asTensor(), rhs = call(1, "other").asTensor();
  if (call.hasFailed() || getRank(lhs) == 0 || getRank(rhs) == 0)
    return call.fail("expected tensors of rank 1 or more");
  return call.builder.convert(multiplyMatrices(call.builder, lhs, rhs),
                              call.getResultDType(getDType(lhs)));
}

/// Lowers `addmm` and `baddbmm`. Where a factor is 0, even a NaN in its term is
/// left out.
static Object lowerAddProduct(const Call &call) {
  TensorBuilder &builder = call.builder;
  Value input = call(0, "input").asTensor();
  Value lhs = call(1, "mat1").asTensor(), rhs = call(2, "mat2").asTensor();
  if (call.hasFailed() || getRank(lhs) < 2 || getRank(rhs) != getRank(lhs))
    return call.fail("expected matrices, or stacks of them");
  Value product = multiplyMatrices(builder, lhs, rhs);
  auto scale = [&](Scalar term, StringRef keyword) {
    Argument given = call(Call::kKeyword, keyword);
    term = term.to(getDType(product));
    if (given.isNone())
      return term;
    Scalar factor = given.asScalar(term.getType());
    return select(eq(factor, 0), 0, factor * term);
  };
  Shape shape = builder.getShape(product);
  return builder.map(
      {builder.broadcast(product, shape), builder.broadcast(input, shape)},
      shape, getDType(lhs), [&](ArrayRef<Scalar> x) {
        return scale(x[0], "alpha") + scale(x[1], "beta");
      });
}

static Object lowerLinear(const Call &call) {
  TensorBuilder &builder = call.builder;
  Value input = call(0, "input").asTensor();
  Value weight = call(1, "weight").asTensor();
  Argument bias = call(2, "bias");
  if (call.hasFailed() || getRank(input) == 0 || getRank(weight) != 2)
    return call.fail("expected a matrix of weights, and an input with rows");

  Shape shape = builder.getShape(input), sizes = builder.getShape(weight);
  builder.require(eq(shape.back(), sizes[1]),
                  "the input and the weights differ in their last size");
  shape.back() = sizes[0];
  Type dtype = call.getResultDType(getDType(input));
  Value initial = makeZeros(builder, shape, dtype);
  if (!bias.isNone() && bias.asTensor())
    initial = builder.map(builder.broadcast(bias.asTensor(), shape), shape,
                          getComputeType(dtype),
                          [](ArrayRef<Scalar> x) { return x[0]; });
  LoopExprs loops = builder.getLoops(shape.size()), rows = loops;
  rows.back() = builder.getAffineDimExpr(shape.size());
  return builder.convert(contract(builder, shape.size() + 1, {input, rows},
                                  {weight, {loops.back(), rows.back()}},
                                  {initial, loops}),
                         dtype);
}

/// `offsets` end the groups of the one dimension that has no group of its own:
/// the rows, the columns, or with two matrices the inner dimension.
static Object lowerGroupedMatmul(const Call &call) {
  TensorBuilder &builder = call.builder;
  Value lhs = call(0, "a").asTensor(), rhs = call(1, "b").asTensor();
  Value offsets = call(2, "offsets").asTensor();
  if (call.hasFailed() || getRank(offsets) != 1 ||
      std::min(getRank(lhs), getRank(rhs)) != 2 ||
      std::max(getRank(lhs), getRank(rhs)) > 3)
    return call.fail("expected a matrix, a matrix or a stack, and offsets");

  enum Loop : uint8_t { Group, Row, Inner, Column, NumLoops };
  LoopExprs loops = builder.getLoops(NumLoops);
  Access left{lhs, {loops[Row], loops[Inner]}};
  Access right{rhs, {loops[Inner], loops[Column]}};
  Access sum{nullptr, {loops[Row], loops[Column]}};
  Shape shape = {builder.getShape(lhs).end()[-2], builder.getShape(rhs).back()};
  auto [grouped, divided] = getRank(lhs) == 3   ? std::pair(&left, Column)
                            : getRank(rhs) == 3 ? std::pair(&right, Row)
                                                : std::pair(&sum, Inner);
  grouped->indices.insert(grouped->indices.begin(), loops[Group]);
  if (grouped == &sum)
    shape.insert(shape.begin(), builder.getShape(offsets)[0]);
  sum.tensor = makeZeros(builder, shape, getDType(lhs));

  Value starts = builder.generate(
      builder.getShape(offsets), getDType(offsets), [&](Index index) {
        return select(index[0] > 0,
                      builder.extract(offsets, max(index[0] - 1, 0)), 0);
      });
  Value result = builder.loopOver(
      NumLoops,
      {left, right, {starts, {loops[Group]}}, {offsets, {loops[Group]}}}, sum,
      [&, divided = divided](ArrayRef<Scalar> x) {
        Scalar position = builder.getLoopIndex(divided), total = x.back();
        Type type = total.getType();
        return Scalars{
            select((position >= x[2].toIndex()) & (position < x[3].toIndex()),
                   total + x[0].to(type) * x[1].to(type), total)};
      })[0];
  return builder.convert(result, getDType(lhs));
}

void sonde::trace_to_linalg::addMatmulLowerings(Lowerings &lowerings) {
  lowerings.addToBoth("_grouped_mm", lowerGroupedMatmul);
  lowerings.addToBoth("linear", lowerLinear);
  lowerings.addToBoth("matmul", lowerMatmul);
  lowerings.correct("addmm", lowerAddProduct);
  lowerings.correct("baddbmm", lowerAddProduct);
  for (StringRef name : {"bmm", "dot", "mm", "mv"})
    lowerings.torch[name] = lowerMatmul;
}
