//===- Interpolation.cpp - Lowers resampling ------------------------------===//
//
// When it shrinks a tensor, Thunder's decomposition picks other elements than
// PyTorch does.
//
//===----------------------------------------------------------------------===//

#include "Reference/TraceToLinalg/Lowerings.h"

using namespace mlir;
using namespace sonde::trace_to_linalg;

namespace {
/// How one dimension is resampled.
struct Resampling {
  Scalar oldSize, newSize;
  /// The distance between two new elements, in old ones.
  Scalar step;
};
} // namespace

static Resampling getResampling(const Call &call, Value input, int64_t dim) {
  auto getEntry = [&](Argument argument) {
    std::vector<Argument> entries = argument.asElements();
    if (!argument.isSequence())
      return argument.asNumber();
    if (static_cast<int64_t>(entries.size()) == getRank(input) - 2)
      return entries[dim - 2].asNumber();
    call.builder.fail("expected one entry for each spatial dimension");
    return call.builder.getSize(1);
  };
  Type type = getComputeType(getDType(input));
  if (!isa<FloatType>(type))
    type = call.builder.getF32Type();
  Scalar oldSize = call.builder.getShape(input)[dim];
  Argument size = call(1, "size"), factor = call(2, "scale_factor");
  Scalar newSize =
      size.isNone()
          ? (oldSize.toDouble() * getEntry(factor).toDouble()).toIndex()
          : getEntry(size).toIndex();
  call.builder.require((oldSize > 0) & (newSize > 0), "a spatial size is 0");
  Scalar step = oldSize.to(type) / newSize.to(type);
  if (call(4, "align_corners").asBool())
    step = (oldSize - 1).to(type) / max(newSize - 1, 1).to(type);
  else if (size.isNone() && !call(5, "recompute_scale_factor").asBool())
    step = (1 / getEntry(factor).toDouble()).to(type);
  return {oldSize, newSize, step};
}

static Object lowerInterpolate(const Call &call) {
  TensorBuilder &builder = call.builder;
  Value input = call(0, "input").asTensor();
  Argument mode = call(3, "mode");
  bool isLinear =
      mode.is("linear") || mode.is("bilinear") || mode.is("trilinear");
  bool isExact = mode.is("nearest-exact");
  if (!(isLinear || isExact || mode.isNone() || mode.is("nearest")) ||
      call(6, "antialias").asBool())
    return call.fail("only the nearest and the linear modes, without "
                     "'antialias', are supported");
  if (!input || getRank(input) < 3)
    return call.fail("the input has too few dimensions");
  Type dtype = getDType(input), type = getComputeType(dtype);
  if (isLinear && !isa<FloatType>(dtype))
    return call.fail("a linear mode can only take floats");
  bool alignsCorners = call(4, "align_corners").asBool();

  Value result = input;
  for (int64_t dim = getRank(input) - 1; dim >= 2; --dim) {
    Resampling axis = getResampling(call, input, dim);
    if (call.hasFailed())
      return {};
    Shape shape = builder.getShape(result);
    shape[dim] = axis.newSize;
    auto sample = [&](Index index) {
      auto read = [&](Scalar position) {
        Scalars source(index);
        source[dim] = min(position, axis.oldSize - 1);
        return builder.extract(result, source).to(type);
      };
      Scalar position = index[dim].to(axis.step.getType());
      if (!isLinear)
        return read(
            ((isExact ? position + 0.5 : position) * axis.step).toIndex());
      Scalar exact = alignsCorners ? position * axis.step
                                   : max((position + 0.5) * axis.step - 0.5, 0);
      Scalar isKept = eq(axis.oldSize, axis.newSize);
      Scalar before =
          min(select(isKept, position, exact).toIndex(), axis.oldSize - 1);
      Scalar weight = select(isKept, 0, clamp(exact - before.to(type), 0, 1));
      return (1 - weight) * read(before) +
             weight * read(select(isKept, before, before + 1));
    };
    result = builder.generate(shape, type, sample);
  }
  return builder.convert(result, dtype);
}

void sonde::trace_to_linalg::addInterpolationLowerings(Lowerings &lowerings) {
  lowerings.correct("interpolate", lowerInterpolate);
}
