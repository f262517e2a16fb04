//===- Reductions.cpp - Lowers reductions and scans -----------------------===//

#include "Reference/TraceToLinalg/Lowerings.h"
#include "Reference/TraceToLinalg/Reduction.h"

using namespace mlir;
using namespace sonde::trace_to_linalg;

using Reducer = SmallVector<Value> (*)(const Call &, Reduction &);

static SmallVector<Value> reduceSum(const Call &call, Reduction &reduction) {
  if (!isa<FloatType>(getDType(reduction.input.tensor)))
    return {reduction.sumWidely()};
  return {
      sumAsPyTorch(call.builder, *call(0, "input").asAlias(), reduction.dims)};
}

static SmallVector<Value> reduceMean(const Call &call, Reduction &reduction) {
  return {reduction.divide(reduceSum(call, reduction)[0], reduction.count)};
}

static SmallVector<Value> reduceProduct(const Call &call,
                                        Reduction &reduction) {
  Type dtype = getDType(reduction.input.tensor);
  Type type = dtype.isInteger() ? getWideType(dtype) : getComputeType(dtype);
  return reduction.fold(
      Scalar::get(call.builder, type, 1),
      [&](ArrayRef<Scalar> x) { return Scalars{x[1] * x[0].to(type)}; });
}

template <bool IsGreatest>
static SmallVector<Value> reduceExtreme(const Call &call,
                                        Reduction &reduction) {
  Type type = getComputeType(getDType(reduction.input.tensor));
  call.builder.require(reduction.count > 0, "there is nothing to reduce");
  return reduction.fold(
      getExtreme(call.builder, type, !IsGreatest), [&](ArrayRef<Scalar> x) {
        return Scalars{(IsGreatest ? max : min)(x[1], x[0].to(type))};
      });
}

static SmallVector<Value> reduceVar(const Call &call, Reduction &reduction) {
  if (!isa<FloatType>(getDType(reduction.input.tensor)))
    call.builder.fail("it can only take floats");
  Argument correction = call(Call::kKeyword, "correction");
  Scalar count = reduction.count.toDouble();
  Scalar freedom =
      count -
      (correction.isNone() ? count.like(1) : correction.asNumber().toDouble());
  Value squares = reduction.sumSquaresAround(reduction.getMean());
  return {reduction.divide(squares, max(freedom, 0))};
}

static SmallVector<Value> reduceVarMean(const Call &call,
                                        Reduction &reduction) {
  // PyTorch moves the mean towards each element in turn, so any element that
  // follows an infinite one makes it NaN.
  TensorBuilder &builder = call.builder;
  Shape shape = builder.getShape(reduction.input.tensor);
  Value total = reduction.sumWidely([&](ArrayRef<Scalar> x) {
    Scalar isLast = Scalar::getInt(builder, builder.getI1Type(), 1);
    for (int64_t dim : reduction.dims)
      isLast = isLast & eq(builder.getLoopIndex(dim), shape[dim] - 1);
    return select(isLast, x[0], x[0] + x[0] * 0);
  });
  return {reduceVar(call, reduction)[0],
          reduction.divide(total, reduction.count)};
}

static SmallVector<Value> reduceStd(const Call &call, Reduction &reduction) {
  Value variance = reduceVar(call, reduction)[0];
  return {call.builder.map(variance, getDType(variance),
                           [](ArrayRef<Scalar> x) { return sqrt(x[0]); })};
}

/// To PyTorch, though not to a prim, no dimensions means all of them.
static Lowering reduceWith(Reducer reducer, bool isPrim) {
  return [=](const Call &call) -> Object {
    Value input = call(0, "input").asTensor();
    if (!input)
      return {};
    Argument which = call(1, isPrim ? "dims" : "dim");
    Dims dims = which.isNone() ? Dims() : which.asDims(getRank(input));
    if (which.isNone() || (dims.empty() && !isPrim))
      dims = llvm::to_vector<4>(llvm::seq(getRank(input)));

    Reduction reduction(call.builder, input, dims);
    std::vector<Object> results;
    for (Value result : reducer(call, reduction)) {
      result =
          call.builder.convert(result, call.getResultDType(getDType(input)));
      if (call(2, "keepdim").asBool())
        result = call.builder.reshape(result, reduction.keptShape);
      results.emplace_back(result);
    }
    return results.size() == 1 ? results[0] : call.makeTuple(results);
  };
}

Value sonde::trace_to_linalg::logSoftmax(TensorBuilder &builder, Value input,
                                         int64_t dim) {
  Type type = getComputeType(getDType(input));
  input = builder.convert(input, type);
  Shape shape = builder.getShape(input);
  Reduction rows(builder, input, dim);
  Access peaks{rows.getMax(), rows.indices};
  Value sums = rows.sumWidely(
      [](ArrayRef<Scalar> x) { return exp(x[0] - x[1]); }, peaks.tensor);
  Access logs{
      builder.map(sums, type, [](ArrayRef<Scalar> x) { return log(x[0]); }),
      rows.indices};
  return builder.map({rows.input, peaks, logs}, shape, type,
                     [](ArrayRef<Scalar> x) { return x[0] - x[1] - x[2]; });
}

/// Thunder subtracts `logsumexp`, which loses the digits of a large input and
/// hides the NaN that an infinite one gives.
static Object lowerLogSoftmax(const Call &call) {
  TensorBuilder &builder = call.builder;
  Value input = call(0, "input").asTensor();
  if (!input)
    return {};
  Type dtype = call.getCreatedDType(getDType(input));
  int64_t dim = call(1, "dim").asDim(getRank(input), -1);
  if (!isa<FloatType>(dtype))
    return call.fail("it can only take floats");
  return builder.convert(
      logSoftmax(builder, builder.convert(input, dtype), dim), dtype);
}

Value sonde::trace_to_linalg::findExtreme(TensorBuilder &builder, Value tensor,
                                          int64_t dim, bool isGreatest) {
  Reduction reduction(builder, tensor, dim);
  builder.require(reduction.count > 0, "there is nothing to reduce");
  Type type = getComputeType(getDType(tensor)), i64 = builder.getI64Type();
  return reduction.fold(
      {getExtreme(builder, type, !isGreatest), Scalar::getInt(builder, i64, 0)},
      [&](ArrayRef<Scalar> x) {
        Scalar element = x[0].to(type), best = x[1];
        // The first NaN beats everything.
        Scalar wins = (isGreatest ? element > best : element < best) |
                      (isNan(element) & ~isNan(best));
        return Scalars{select(wins, element, best),
                       select(wins, builder.getLoopIndex(dim).to(i64), x[2])};
      })[1];
}

static Lowering locate(bool isGreatest) {
  return [=](const Call &call) -> Object {
    TensorBuilder &builder = call.builder;
    Value input = call(0, "a").asTensor();
    if (!input)
      return {};
    int64_t dim = call(1, "dim").asDim(getRank(input), 0);
    if (call(1, "dim").isNone() || getRank(input) == 0)
      input = builder.reshape(input,
                              builder.countElements(builder.getShape(input)));
    return findExtreme(builder, input, dim, isGreatest);
  };
}

using Combiner = Scalar (*)(Term, Term);

/// Has each total look at all terms, which needs no loop over elements.
static Value scanDensely(TensorBuilder &builder, Value terms, int64_t dim,
                         Combiner combine, double neutral) {
  int64_t rank = getRank(terms);
  LoopExprs ofTotal = builder.getLoops(rank), ofTerm = ofTotal;
  ofTerm[dim] = builder.getAffineDimExpr(rank);
  Value start = builder.full(builder.getShape(terms),
                             Scalar::get(builder, getDType(terms), neutral));
  return builder.loopOver(rank + 1, {{terms, ofTerm}}, {{start, ofTotal}},
                          [&](ArrayRef<Scalar> x) -> Scalars {
                            Scalar counts = builder.getLoopIndex(rank) <=
                                            builder.getLoopIndex(dim);
                            return {select(counts, combine(x[1], x[0]), x[1])};
                          })[0];
}

static Lowering scanWith(Combiner combine, double neutral) {
  return [=](const Call &call) -> Object {
    TensorBuilder &builder = call.builder;
    Value input = call(0, "input").asTensor();
    if (!input)
      return {};
    int64_t dim = call(1, "dim").asDim(getRank(input));
    Type wide = getWideType(getDType(input));
    Type dtype =
        call.getCreatedDType(wide.isInteger() ? wide : getDType(input));
    Value totals = builder.convert(input, dtype);
    if (getRank(input) == 0)
      return totals;
    totals = builder.convert(totals, getWideType(dtype));
    if (builder.avoidsLoops)
      return builder.convert(
          scanDensely(builder, totals, dim, combine, neutral), dtype);
    Shape steps = builder.getShape(input);
    steps[dim] = steps[dim] - 1;
    totals = builder.update(totals, steps, [&](Index previous, Value current) {
      Scalars index(previous);
      index[dim] = index[dim] + 1;
      return TensorBuilder::Store{index,
                                  combine(builder.extract(current, previous),
                                          builder.extract(current, index))};
    });
    return builder.convert(totals, dtype);
  };
}

void sonde::trace_to_linalg::addReductionLowerings(Lowerings &lowerings) {
  for (auto [name, reducer] : {std::pair<StringRef, Reducer>{"sum", reduceSum},
                               {"amax", reduceExtreme<true>},
                               {"amin", reduceExtreme<false>},
                               {"mean", reduceMean},
                               {"prod", reduceProduct}}) {
    lowerings.prims[name] = reduceWith(reducer, /*isPrim=*/true);
    lowerings.torch[name] = reduceWith(reducer, /*isPrim=*/false);
  }
  lowerings.prims["std"] = reduceWith(reduceStd, /*isPrim=*/true);
  lowerings.prims["var"] = reduceWith(reduceVar, /*isPrim=*/true);
  lowerings.prims["var_mean"] = reduceWith(reduceVarMean, /*isPrim=*/true);
  lowerings.prims["argmax"] = locate(/*isGreatest=*/true);
  lowerings.prims["argmin"] = locate(/*isGreatest=*/false);
  lowerings.correct("log_softmax", lowerLogSoftmax);
  lowerings.torch["cumprod"] = scanWith(operator*, 1);
  lowerings.torch["cumsum"] = scanWith(operator+, -0.0);
}
