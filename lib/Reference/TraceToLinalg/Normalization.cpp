//===- Normalization.cpp - Lowers normalization layers --------------------===//
//
// PyTorch multiplies the mean by the weight before it subtracts, which makes
// NaN of an infinite weight. Thunder's decompositions subtract first, and that
// of `instance_norm` leaves the running statistics as they were.
//
//===----------------------------------------------------------------------===//

#include "Reference/TraceToLinalg/Lowerings.h"
#include "Reference/TraceToLinalg/Reduction.h"

#include <cmath>
#include <limits>

using namespace mlir;
using namespace sonde::trace_to_linalg;

namespace {
struct Moments {
  Value mean, variance;
};
} // namespace

static Moments getMoments(Reduction reduction) {
  Value mean = reduction.getMean();
  return {mean,
          reduction.divide(reduction.sumSquaresAround(mean), reduction.count)};
}

/// For layers and groups, PyTorch sums the squares in the type that it computes
/// in. If they overflow, its result is 0 or NaN by how its lanes are filled.
static Moments getNarrowMoments(const Reduction &reduction) {
  Moments moments = getMoments(reduction);
  if (getDType(reduction.input.tensor).isF64())
    return moments;
  TensorBuilder &builder = reduction.builder;
  moments.variance = builder.map(
      {moments.mean, moments.variance}, builder.getF64Type(),
      [&](ArrayRef<Scalar> x) {
        Scalar squares = max(x[0] * x[0], x[1] * reduction.count.toDouble());
        builder.require(
            ~(squares > std::numeric_limits<float>::max()),
            "the squares of the input overflow f32, where PyTorch's result "
            "depends on the processor");
        return x[1];
      });
  return moments;
}

static Value asFloats(const Call &call, int64_t leastRank) {
  Value input = call(0, "input").asTensor();
  if (input && (!isa<FloatType>(getDType(input)) || getRank(input) < leastRank))
    call.builder.fail("expected floats of rank " + Twine(leastRank) +
                      " or more");
  return input;
}

/// Returns a parameter in `shape`, or `fallback` throughout if there is none.
static Value getParameter(const Call &call, Argument argument,
                          ArrayRef<Scalar> shape, double fallback) {
  TensorBuilder &builder = call.builder;
  if (argument.isNone() || !argument.asTensor())
    return builder.full(shape,
                        Scalar::get(builder, builder.getF32Type(), fallback));
  return builder.reshape(argument.asTensor(), shape);
}

static Scalar getInverseDeviation(Scalar variance, Argument epsilon) {
  return 1 / sqrt(variance + (epsilon.isNone()
                                  ? variance.like(1e-5)
                                  : epsilon.asScalar(variance.getType())));
}

/// Folds the moments and parameters, which broadcast to the leading dimensions
/// of `input`, into one factor and one term for each channel.
static Value scaleAndShift(TensorBuilder &builder, Value input, Moments moments,
                           Value weight, Value bias, Argument epsilon) {
  Type type = getComputeType(getDType(input));
  Value scale =
      builder.map({moments.variance, weight}, type, [&](ArrayRef<Scalar> x) {
        return getInverseDeviation(x[0].toDouble(), epsilon).to(type) *
               x[1].to(type);
      });
  Value shift =
      builder.map({moments.mean, scale, bias}, type, [&](ArrayRef<Scalar> x) {
        return multiplyAdd(-x[0].to(type), x[1], x[2].to(type));
      });
  Shape shape = builder.getShape(input);
  LoopExprs channels = builder.broadcast(
      builder.getShape(scale), ArrayRef(shape).take_front(getRank(scale)));
  return builder.map(
      {builder.broadcast(input, shape), {scale, channels}, {shift, channels}},
      shape, getDType(input), [&](ArrayRef<Scalar> x) {
        return multiplyAdd(x[0].to(type), x[1], x[2]);
      });
}

/// Moves a running statistic towards `factor` times each row of `observed`, and
/// takes the mean over the rows.
static void updateRunning(const Call &call, Argument statistic, Value observed,
                          Scalar factor) {
  if (statistic.isNone() || !statistic.asAlias() || call.hasFailed())
    return;
  TensorBuilder &builder = call.builder;
  Alias *running = statistic.asAlias();
  Argument given = call(6, "momentum");
  Scalar momentum =
      given.isNone() ? factor.like(0.1) : given.asNumber().toDouble();
  Value moved = builder.map({observed, running->value},
                            getDType(running->value), [&](ArrayRef<Scalar> x) {
                              return momentum * factor * x[0] +
                                     (1 - momentum) * x[1].toDouble();
                            });
  Reduction rows(builder, moved, 0);
  Type type = getComputeType(getDType(moved));
  Value mean = rows.divide(builder.convert(rows.sumWidely(), type), rows.count);
  call.storage.write(running, builder.convert(mean, getDType(running->value)));
}

/// Lowers `batch_norm`, or `instance_norm`, which takes each sample apart.
static Lowering normalizeChannels(bool isPerSample) {
  return [=](const Call &call) -> Object {
    TensorBuilder &builder = call.builder;
    Value input = asFloats(call, 2);
    if (call.hasFailed())
      return {};
    Shape shape = builder.getShape(input);
    Shape channels = {builder.getSize(1), shape[1]};
    // The functions in `torch` take one argument more, and the parameters
    // first.
    bool isFunctional = call(8, "cudnn_enabled").isNone();
    size_t statistics = isFunctional ? 1 : 3, parameters = isFunctional ? 3 : 1;
    Argument runningMean = call(statistics, "running_mean");
    Argument runningVariance = call(statistics + 1, "running_var");

    Moments moments;
    if (call(5, isPerSample ? "use_input_stats" : "training")
            .asBool(isPerSample)) {
      auto dims = llvm::to_vector<4>(llvm::seq<int64_t>(2, shape.size()));
      if (!isPerSample)
        dims.push_back(0);
      Reduction reduction(builder, input, dims);
      builder.require(ne(reduction.count, 1),
                      "expected more than one value for each channel");
      Shape rows(ArrayRef(reduction.keptShape).take_front(2));
      moments = getMoments(reduction);
      moments = {builder.reshape(moments.mean, rows),
                 builder.reshape(moments.variance, rows)};
      Scalar count = reduction.count.toDouble();
      if (builder.countElements(shape).getStatic() != 0) {
        updateRunning(call, runningMean, moments.mean, count.like(1));
        updateRunning(call, runningVariance, moments.variance,
                      count / (count - 1));
      }
    } else if (runningMean.asTensor() && runningVariance.asTensor()) {
      moments = {builder.reshape(runningMean.asTensor(), channels),
                 builder.reshape(runningVariance.asTensor(), channels)};
    }
    Value weight = getParameter(call, call(parameters, "weight"), channels, 1);
    Value bias = getParameter(call, call(parameters + 1, "bias"), channels, 0);
    if (call.hasFailed())
      return {};
    return call.storage.addTensor(
        scaleAndShift(builder, input, moments, weight, bias, call(7, "eps")),
        call(0, "input").asAlias());
  };
}

static Object lowerGroupNorm(const Call &call) {
  TensorBuilder &builder = call.builder;
  Value input = asFloats(call, 2);
  int64_t numGroups = call(1, "num_groups").asInt();
  if (call.hasFailed() || numGroups <= 0)
    return call.fail("expected 'num_groups' to be positive");
  Shape shape = builder.getShape(input);
  Shape channels = {builder.getSize(numGroups), shape[1] / numGroups};
  Value groups = builder.reshape(
      input, {shape[0], channels[0], channels[1],
              builder.countElements(ArrayRef(shape).drop_front(2))});
  Value weight = getParameter(call, call(2, "weight"), channels, 1);
  Value bias = getParameter(call, call(3, "bias"), channels, 0);
  if (call.hasFailed())
    return {};
  Moments moments = getNarrowMoments({builder, groups, {2, 3}});
  Shape rows = {shape[0], channels[0], builder.getSize(1)};
  moments = {builder.reshape(moments.mean, rows),
             builder.reshape(moments.variance, rows)};
  return builder.reshape(
      scaleAndShift(builder, groups, moments, weight, bias, call(4, "eps")),
      shape);
}

static Object lowerLayerNorm(const Call &call) {
  TensorBuilder &builder = call.builder;
  Shape layer = call(1, "normalized_shape").asSizes();
  Value input = asFloats(call, layer.size());
  Value weight = getParameter(call, call(2, "weight"), layer, 1);
  Value bias = getParameter(call, call(3, "bias"), layer, 0);
  if (call.hasFailed())
    return {};
  Shape shape = builder.getShape(input);
  auto dims = llvm::to_vector<4>(
      llvm::seq<int64_t>(shape.size() - layer.size(), shape.size()));
  for (auto [dim, size] : llvm::zip_equal(dims, layer))
    builder.require(eq(shape[dim], size),
                    "the input does not end in 'normalized_shape'");

  Type type = getComputeType(getDType(input));
  Reduction rows(builder, input, dims);
  Moments moments = getNarrowMoments(rows);
  Value scale = builder.map(moments.variance, type, [&](ArrayRef<Scalar> x) {
    return getInverseDeviation(x[0].to(type), call(4, "eps"));
  });
  return builder.map({rows.input,
                      {builder.convert(moments.mean, type), rows.indices},
                      {scale, rows.indices},
                      builder.broadcast(weight, shape),
                      builder.broadcast(bias, shape)},
                     shape, getDType(input), [&](ArrayRef<Scalar> x) {
                       // For narrow floats PyTorch scales before it subtracts.
                       Scalar normal =
                           x[0].getType() == type
                               ? (x[0] - x[1]) * x[2]
                               : multiplyAdd(x[0].to(type), x[2], -x[1] * x[2]);
                       return multiplyAdd(normal, x[3].to(type), x[4].to(type));
                     });
}

void sonde::trace_to_linalg::addNormalizationLowerings(Lowerings &lowerings) {
  lowerings.correct("batch_norm", normalizeChannels(/*isPerSample=*/false));
  lowerings.correct("group_norm", lowerGroupNorm);
  lowerings.correct("instance_norm", normalizeChannels(/*isPerSample=*/true));
  lowerings.correct("layer_norm", lowerLayerNorm);
}
