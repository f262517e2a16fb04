//===- Attention.cpp - Lowers scaled dot-product attention ----------------===//
//
// On a CPU, PyTorch has a fused kernel for the usual shapes, and a composition
// of other ops for the rest. Both compute in f32, unlike Thunder's
// decomposition. They differ in where a NaN or an infinity spreads, so this
// follows both.
//
//===----------------------------------------------------------------------===//

#include "Reference/TraceToLinalg/Lowerings.h"
#include "Reference/TraceToLinalg/Reduction.h"

#include <cmath>

using namespace mlir;
using namespace sonde::trace_to_linalg;

namespace {
class Attention {
public:
  explicit Attention(const Call &call)
      : call(call), builder(call.builder), query(call(0, "query").asTensor()),
        key(call(1, "key").asTensor()), value(call(2, "value").asTensor()),
        mask(call(3, "attn_mask")), dropout(call(4, "dropout_p")),
        isCausal(call(5, "is_causal").asBool()) {}

  Object lower();

private:
  bool hasDropout() const {
    return !dropout.isNone() && dropout.getLiteral() != 0;
  }
  bool takesFusedKernel() const;
  Value getScores();
  Value applyMasks(Value scores);
  Value getPeaks(Reduction &rows);
  Value dropOut(Value weights);
  Value weighCausally(Value weights);

  const Call &call;
  TensorBuilder &builder;
  Value query, key, value;
  Argument mask, dropout;
  bool isCausal, isFused = false;
  Type type;
};
} // namespace

bool Attention::takesFusedKernel() const {
  auto sizesOf = [](Value tensor) {
    return cast<ShapedType>(tensor.getType()).getShape();
  };
  auto fits = [&](Value tensor) {
    return getRank(tensor) == 4 &&
           sizesOf(tensor).take_front(2) == sizesOf(query).take_front(2) &&
           sizesOf(tensor).back() == sizesOf(query).back();
  };
  return fits(query) && fits(key) && fits(value) && !hasDropout() &&
         (!mask.isTensor() ||
          llvm::is_contained({2, 4}, getRank(mask.asTensor())));
}

Value Attention::getScores() {
  Argument given = call(6, "scale");
  Scalar scale = given.isNone()
                     ? 1 / sqrt(builder.getShape(query).back().toDouble())
                     : given.asNumber().toDouble();
  auto multiply = [&](Value tensor, Scalar factor) {
    return builder.map(tensor, type, [&](ArrayRef<Scalar> x) {
      return x[0].to(type) * factor.to(type);
    });
  };
  Shape shape = builder.getShape(key);
  LoopExprs indices = builder.getLoops(shape.size());
  std::swap(shape.end()[-1], shape.end()[-2]);
  std::swap(indices.end()[-1], indices.end()[-2]);
  Value columns = builder.rearrange({key, indices}, shape);
  if (isFused)
    return multiply(multiplyMatrices(builder, query, columns), scale);
  Scalar root = sqrt(abs(scale));
  return multiplyMatrices(builder,
                          multiply(query, select(scale < 0, -root, root)),
                          multiply(columns, root));
}

/// A mask is added, so it does not hide a NaN. Only the fused kernel's causal
/// mask does.
Value Attention::applyMasks(Value scores) {
  Shape shape = builder.getShape(scores);
  SmallVector<Access> inputs = {builder.broadcast(scores, shape)};
  if (!mask.isNone() && mask.asTensor())
    inputs.push_back(builder.broadcast(mask.asTensor(), shape));
  return builder.map(inputs, shape, type, [&](ArrayRef<Scalar> x) {
    Scalar score = x[0], hidden = score.like(-INFINITY);
    if (isCausal) {
      Scalar isLater = builder.getLoopIndex(shape.size() - 1) >
                       builder.getLoopIndex(shape.size() - 2);
      score = select(isLater, isFused ? hidden : score + hidden, score);
    }
    if (x.size() == 1)
      return score;
    return score + (x[1].isBool() ? select(x[1], 0, hidden) : x[1].to(type));
  });
}

/// In a row that is shorter than a vector, the fused kernel overlooks a NaN. So
/// a row of them counts as masked.
Value Attention::getPeaks(Reduction &rows) {
  constexpr int64_t kVectorSize = 8;
  if (!isFused || mask.isTensor() ||
      (rows.count < kVectorSize).getStatic() != 1)
    return rows.getMax();
  return rows.fold(Scalar::get(builder, type, -INFINITY),
                   [](ArrayRef<Scalar> x) {
                     return Scalars{select(x[0] > x[1], x[0], x[1])};
                   })[0];
}

Value Attention::dropOut(Value weights) {
  Scalar kept = 1 - dropout.asScalar(type);
  Value chances = drawUniform(call, builder.getShape(weights),
                              cast<FloatType>(getDType(query)));
  return builder.map({weights, chances}, type, [&](ArrayRef<Scalar> x) {
    return x[0] * select(x[1].to(type) < kept, 1 / kept, 0);
  });
}

/// The fused kernel takes a block of values at a time, and leaves out the
/// blocks that a query does not see. A NaN there does not meet a weight of 0.
Value Attention::weighCausally(Value weights) {
  Shape shape = builder.getShape(weights);
  constexpr int64_t kBlockSize = 512;
  int64_t numQueries = shape[2].getStatic().value_or(0);
  if (numQueries <= kBlockSize)
    return multiplyMatrices(builder, weights, value);
  SmallVector<Value> blocks;
  for (int64_t begin = 0; begin < numQueries; begin += kBlockSize) {
    int64_t end = std::min(begin + kBlockSize, numQueries);
    TensorBuilder::Slice ofWeights = builder.getWholeSlice(weights);
    TensorBuilder::Slice ofValues = builder.getWholeSlice(value);
    ofWeights.offsets[2] = builder.getSize(begin);
    ofWeights.sizes[2] = builder.getSize(end - begin);
    ofWeights.sizes[3] = ofValues.sizes[2] = min(shape[3], begin + kBlockSize);
    blocks.push_back(multiplyMatrices(builder,
                                      builder.extractSlice(weights, ofWeights),
                                      builder.extractSlice(value, ofValues)));
  }
  return builder.concat(blocks, 2);
}

Object Attention::lower() {
  if (call.hasFailed() ||
      std::min({getRank(query), getRank(key), getRank(value)}) < 2 ||
      !isa<FloatType>(getDType(query)) ||
      !llvm::all_equal({getDType(query), getDType(key), getDType(value)}))
    return call.fail("expected matrices of one type of float");
  Type dtype = getDType(query);
  type = getComputeType(dtype);
  isFused = takesFusedKernel();
  builder.require(
      eq(builder.getShape(key).end()[-2], builder.getShape(value).end()[-2]),
      "there is not one value for each key");
  Value scores = applyMasks(getScores());
  if (call.hasFailed())
    return {};

  // A row that is masked throughout gets weights of 0.
  Shape shape = builder.getShape(scores);
  Reduction rows(builder, scores, getRank(scores) - 1);
  Value weights =
      builder.map({rows.input, {getPeaks(rows), rows.indices}}, shape, type,
                  [](ArrayRef<Scalar> x) {
                    return select(eq(x[1], -INFINITY), 0, exp(x[0] - x[1]));
                  });
  Value totals = Reduction(builder, weights, rows.dims).sumWidely();
  auto normalize = [&](Value tensor) {
    Shape sizes = builder.getShape(tensor);
    LoopExprs ofTotals = builder.broadcast(builder.getShape(totals),
                                           ArrayRef(sizes).drop_back());
    return builder.map({builder.broadcast(tensor, sizes), {totals, ofTotals}},
                       sizes, type, [&](ArrayRef<Scalar> x) {
                         return x[0] / select(eq(x[1], 0), 1, x[1]).to(type);
                       });
  };

  if (isFused) {
    weights = builder.convert(weights, dtype);
    Value sums = isCausal ? weighCausally(weights)
                          : multiplyMatrices(builder, weights, value);
    return builder.convert(normalize(sums), dtype);
  }
  weights = normalize(weights);
  if (hasDropout())
    weights = dropOut(weights);
  return builder.convert(multiplyMatrices(builder, weights, value), dtype);
}

void sonde::trace_to_linalg::addAttentionLowerings(Lowerings &lowerings) {
  lowerings.correct("scaled_dot_product_attention",
                    [](const Call &call) { return Attention(call).lower(); });
}
