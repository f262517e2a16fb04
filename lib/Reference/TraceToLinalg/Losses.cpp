//===- Losses.cpp - Lowers losses over classes ----------------------------===//

#include "Reference/TraceToLinalg/Lowerings.h"
#include "Reference/TraceToLinalg/Reduction.h"

using namespace mlir;
using namespace sonde::trace_to_linalg;

Value sonde::trace_to_linalg::requireClasses(TensorBuilder &builder,
                                             Value targets, Scalar numClasses,
                                             int64_t ignored) {
  return builder.map(targets, getDType(targets), [&](ArrayRef<Scalar> x) {
    Scalar label = x[0].toIndex();
    builder.require(((label >= 0) & (label < numClasses)) | eq(label, ignored),
                    "a target is not one of the classes");
    return x[0];
  });
}

static Object lowerNllLossBackward(const Call &call) {
  TensorBuilder &builder = call.builder;
  Value grad = call(0, "g").asTensor(), input = call(1, "a").asTensor();
  Value target = asIndices(call, call(2, "target"));
  Argument weight = call(3, "weight");
  int64_t ignored = call(5, "ignore_index").asInt();
  if (call.hasFailed() || getRank(input) != getRank(target) + 1 ||
      getRank(grad) > getRank(target) ||
      (weight.isTensor() && getRank(weight.asTensor()) != 1))
    return call.fail("the ranks of the operands do not agree");

  Type type = getComputeType(getDType(input));
  int64_t classDim = getRank(input) > 1 ? 1 : 0;
  target = requireClasses(builder, target, builder.getShape(input)[classDim],
                          ignored);
  LoopExprs samples = builder.getLoops(getRank(input));
  samples.erase(samples.begin() + classDim);
  SmallVector<Access> inputs = {
      {target, samples},
      {grad, LoopExprs(ArrayRef(samples).take_back(getRank(grad)))}};
  if (weight.isTensor())
    inputs.push_back({weight.asTensor(), {builder.getAffineDimExpr(classDim)}});
  return builder.map(
      inputs, builder.getShape(input), getDType(input),
      [&](ArrayRef<Scalar> x) {
        // Outside this body, reading the total would be a host sync.
        Scalar total = call(4, "reduction").is("mean")
                           ? call(6, "total_weight").asScalar(type)
                           : Scalar::get(builder, type, 1);
        Scalar label = x[0].toIndex(), slope = -x[1].to(type) / total;
        return select(eq(label, builder.getLoopIndex(classDim)) &
                          ne(label, ignored),
                      weight.isTensor() ? slope * x[2].to(type) : slope, 0);
      });
}

static bool isSmoothedMean(const Call &call) {
  Argument target = call(1, "target"), reduction = call(6, "reduction");
  Argument smoothing = call(7, "label_smoothing");
  return target.isTensor() && getDType(target.asTensor()).isInteger() &&
         (reduction.isNone() || reduction.is("mean")) && !smoothing.isNone() &&
         smoothing.getLiteral() != 0;
}

/// Thunder's mean takes in the smoothed losses of the ignored targets.
static Object lowerSmoothedCrossEntropy(const Call &call) {
  TensorBuilder &builder = call.builder;
  Value input = call(0, "input").asTensor(),
        target = call(1, "target").asTensor();
  int64_t ignored = call(4, "ignore_index").asInt(-100);
  if (call.hasFailed() || !isa<FloatType>(getDType(input)) ||
      getRank(input) != getRank(target) + 1)
    return call.fail("expected a row of floats for each target");
  int64_t classDim = getRank(input) > 1 ? 1 : 0;
  Scalar numClasses = builder.getShape(input)[classDim];
  Type f64 = builder.getF64Type();
  Argument given = call(2, "weight");
  Value weights = given.isNone() || !given.asTensor()
                      ? builder.full(numClasses, Scalar::get(builder, f64, 1))
                      : builder.reshape(given.asTensor(), numClasses);
  Scalar smoothing = call(7, "label_smoothing").asScalar(f64);

  Reduction all(builder, logSoftmax(builder, input, classDim),
                llvm::to_vector(llvm::seq(getRank(input))));
  LoopExprs samples = all.input.indices;
  samples.erase(samples.begin() + classDim);
  Access inputs[] = {
      all.input, {target, samples}, {weights, {all.input.indices[classDim]}}};
  Value zero = builder.full({}, smoothing.like(0));
  Access totals[] = {{zero, {}}, {zero, {}}, {zero, {}}};
  SmallVector<Value> sums =
      builder.loopOver(getRank(input), inputs, totals, [&](ArrayRef<Scalar> x) {
        Scalar label = x[1].toIndex(), weight = x[2].toDouble();
        Scalar loss = -x[0].toDouble() * weight, counts = ne(label, ignored);
        Scalar isTarget = counts & eq(label, builder.getLoopIndex(classDim));
        return Scalars{x[3] + select(isTarget, loss, 0),
                       x[4] + select(counts, loss, 0),
                       x[5] + select(isTarget, weight, 0)};
      });
  return builder.map(sums, getDType(input), [&](ArrayRef<Scalar> x) {
    return (1 - smoothing) * (x[0] / x[2]) +
           smoothing / numClasses.toDouble() * (x[1] / x[2]);
  });
}

void sonde::trace_to_linalg::addLossLowerings(Lowerings &lowerings) {
  lowerings.addToBoth("nll_loss_backward", lowerNllLossBackward);
  lowerings.correct("cross_entropy", lowerSmoothedCrossEntropy, isSmoothedMean);
}
