//===- Random.cpp - Lowers ops that draw random numbers -------------------===//
//
// Each number is a hash of its op's key and its own position, so it depends
// neither on the order of evaluation nor on what else the program draws. The
// distributions are PyTorch's; the numbers are not.
//
//===----------------------------------------------------------------------===//

#include "Reference/TraceToLinalg/Lowerings.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

using namespace mlir;
using namespace sonde::trace_to_linalg;

static Type getWordType(Builder &builder) {
  return builder.getIntegerType(64, /*isSigned=*/false);
}

/// Returns output number `position` of a SplitMix64 generator seeded by `key`.
static Scalar drawBits(Scalar key, Scalar position) {
  auto word = [&](uint64_t bits) {
    return key.likeInt(static_cast<int64_t>(bits));
  };
  Scalar x = key + (position.to(key.getType()) + 1) * word(0x9e3779b97f4a7c15);
  x = (x ^ (x >> 30)) * word(0xbf58476d1ce4e5b9);
  x = (x ^ (x >> 27)) * word(0x94d049bb133111eb);
  return x ^ (x >> 31);
}

/// Returns a number in [0, 1) that `type` holds exactly.
static Scalar toUnitInterval(Scalar bits, FloatType type) {
  int precision = static_cast<int>(type.getFPMantissaWidth());
  return (bits >> (64 - precision))
             .to(bits.getBuilder().getI64Type())
             .toDouble() *
         std::ldexp(1, -precision);
}

static Scalar drawExponential(Scalar bits) {
  return -log(1 - toUnitInterval(bits, bits.getBuilder().getF64Type()));
}

/// A call that names a seed draws the same numbers wherever it stands.
static Scalar getKey(const Call &call, Argument seed) {
  Type word = getWordType(call.builder);
  if (seed.isNone())
    return drawBits(Scalar::getInt(call.builder, word, call.random.seed),
                    call.builder.getSize(call.random.next++));
  Argument offset = call(Call::kKeyword, "offset");
  return drawBits(seed.asScalar(word), offset.isNone() ? call.builder.getSize(0)
                                                       : offset.asScalar(word));
}

static Value draw(const Call &call, ArrayRef<Scalar> shape, Type dtype,
                  function_ref<Scalar(Scalar)> transform) {
  Scalar key = getKey(call, call(Call::kKeyword, "seed"));
  return call.builder.generate(shape, dtype, [&](Index index) {
    return transform(drawBits(key, call.builder.linearize(index, shape)));
  });
}

static Object lowerUniform(const Call &call) {
  auto dtype =
      dyn_cast<FloatType>(call.getCreatedDType(call.builder.getF32Type()));
  Scalar low = call(1, "minval").asNumber().toDouble();
  Scalar high = call(2, "maxval").asNumber().toDouble();
  if (!dtype)
    return call.fail("it can only make floats");
  return draw(call, call(0, "shape").asSizes(), dtype, [&](Scalar bits) {
    return low + (high - low) * toUnitInterval(bits, dtype);
  });
}

Value sonde::trace_to_linalg::drawUniform(const Call &call,
                                          ArrayRef<Scalar> shape,
                                          FloatType dtype) {
  return draw(call, shape, dtype,
              [&](Scalar bits) { return toUnitInterval(bits, dtype); });
}

/// The Box-Muller transform.
static Object lowerRandn(const Call &call) {
  Type dtype = call.getCreatedDType(call.builder.getF32Type());
  return draw(call, call(0, "size").asSizes(), dtype, [&](Scalar bits) {
    Scalar turn =
        toUnitInterval(drawBits(bits, bits), call.builder.getF64Type());
    return sqrt(2 * drawExponential(bits)) *
           (2 * llvm::numbers::pi * turn).apply<math::CosOp>();
  });
}

static Object lowerRandint(const Call &call) {
  Type i64 = call.builder.getI64Type();
  Scalar low = call(0, "low").asScalar(i64),
         high = call(1, "high").asScalar(i64);
  call.builder.require(low < high, "expected 'low' to be less than 'high'");
  return draw(call, call(2, "size").asSizes(), call.getCreatedDType(i64),
              [&](Scalar bits) {
                return low + (bits % (high - low).to(bits.getType())).to(i64);
              });
}

/// Each category gets a clock that rings at its rate. The first to ring is a
/// draw, and the next ones are further draws without replacement.
static Object lowerMultinomial(const Call &call) {
  TensorBuilder &builder = call.builder;
  Value weights = call(0, "input").asTensor();
  Scalar count = call(1, "num_samples").asNumber().toIndex();
  bool withReplacement = call(2, "replacement").asBool();
  Scalar key = getKey(call, call(3, "seed"));
  if (call.hasFailed() || getRank(weights) == 0)
    return call.fail("expected 'input' to have a dimension");

  int64_t last = getRank(weights) - 1;
  Shape shape = builder.getShape(weights);
  if (withReplacement)
    shape.insert(shape.begin() + last, count);
  Value speeds =
      builder.generate(shape, builder.getF64Type(), [&](Index index) {
        Scalars category(index.take_front(last));
        category.push_back(index.back());
        return builder.extract(weights, category).toDouble() /
               drawExponential(drawBits(key, builder.linearize(index, shape)));
      });
  if (withReplacement)
    return findExtreme(builder, speeds, last + 1, /*isGreatest=*/true);
  builder.require(count <= shape[last],
                  "there are more samples than categories");
  TensorBuilder::Slice first = builder.getWholeSlice(speeds);
  first.sizes[last] = count;
  return builder.extractSlice(
      argsort(builder, speeds, last, /*isDescending=*/true), first);
}

static Object lowerRngState(const Call &call) {
  Scalar seed =
      Scalar::getInt(call.builder, call.builder.getI64Type(), call.random.seed);
  return call.makeTuple({seed, seed.likeInt(call.random.next++)});
}

void sonde::trace_to_linalg::addRandomLowerings(Lowerings &lowerings) {
  lowerings.addToBoth("multinomial", lowerMultinomial);
  lowerings.addToBoth("randint", lowerRandint);
  lowerings.addToBoth("randn", lowerRandn);
  lowerings.addToBoth("uniform", lowerUniform);
  lowerings.addToBoth("uniform_philox", lowerUniform);
  lowerings.prims["get_and_update_rng_state"] = lowerRngState;
}
