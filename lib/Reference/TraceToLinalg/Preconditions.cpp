//===- Preconditions.cpp - Refuses what PyTorch refuses -------------------===//
//
// A decomposition can give a result where its call raises an error. It can also
// be wrong in a way that the trace's types then depend on.
//
//===----------------------------------------------------------------------===//

#include "Reference/TraceToLinalg/MapElements.h"
#include "llvm/Support/ScopedPrinter.h"

#include <cmath>

using namespace mlir;
using namespace sonde::trace_to_linalg;

/// PyTorch raises an error where a number such as -1e9 would overflow `dtype`.
static void requireFits(const Call &call, Argument argument, Type dtype) {
  if (!argument.isNumber() || !dtype || dtype.isInteger(1))
    return;
  Scalar number = argument.asNumber(), x = number.toDouble(), fits;
  if (auto real = dyn_cast<FloatType>(dtype)) {
    double largest =
        APFloat::getLargest(real.getFloatSemantics()).convertToDouble();
    fits = ~(abs(x) > largest) | eq(abs(x), INFINITY);
  } else if (dtype.isInteger()) {
    auto getLimit = [&](bool isGreatest) {
      return getExtreme(call.builder, dtype, isGreatest).toDouble();
    };
    // A negative integer wraps around in an unsigned type.
    bool wraps = dtype.isUnsignedInteger() && !number.isFloat();
    fits = (x <= getLimit(true)) &
           (x >= (wraps ? -getLimit(true) : getLimit(false)));
  }
  if (fits && number.isComplex())
    fits = fits & eq(getImaginary(number), 0);
  if (fits)
    call.builder.require(fits, "'" + argument.getName() + "' does not fit in " +
                                   llvm::to_string(dtype));
}

static Type getInputDType(const Call &call) {
  Argument input = call(0, "input");
  return input.isTensor() ? getDType(input.asTensor()) : nullptr;
}

namespace {
struct Parameter {
  size_t position;
  StringRef name;
};
} // namespace

static Precondition fitInput(std::vector<Parameter> parameters) {
  return [parameters = std::move(parameters)](const Call &call) {
    for (Parameter parameter : parameters)
      requireFits(call, call(parameter.position, parameter.name),
                  getInputDType(call));
  };
}

/// The numbers have to fit the type that they are promoted to with `first`.
static Precondition fitPromoted(size_t first,
                                std::vector<Parameter> parameters) {
  return [=, parameters = std::move(parameters)](const Call &call) {
    SmallVector<Argument> arguments = {call(first, "input")};
    for (Parameter parameter : parameters)
      arguments.push_back(call(parameter.position, parameter.name));
    llvm::erase_if(arguments, [](Argument argument) {
      return !argument.isTensor() && !argument.isNumber();
    });
    if (llvm::none_of(arguments, std::mem_fn(&Argument::isTensor)))
      return;
    for (Argument argument : arguments)
      requireFits(call, argument, promote(call, arguments));
  };
}

static void checkAlpha(const Call &call) {
  if (call(0, "input").isTensor())
    requireFits(call, call(Call::kKeyword, "alpha"),
                promote(call, {call(0, "input"), call(1, "other")}));
}

static void checkFill(const Call &call) {
  // A single element is converted as a cast would.
  auto result = dyn_cast_or_null<RankedTensorType>(
      call.resultTypes.size() == 1 ? call.resultTypes[0] : nullptr);
  if (result && (!result.hasStaticShape() || result.getNumElements() > 1))
    requireFits(call, call(1, "fill_value"), result.getElementType());
}

static void checkPow(const Call &call) {
  Argument base = call(0, "input"), exponent = call(1, "exponent");
  if (!base.isTensor() || !exponent.isNumber())
    return;
  Type dtype = promote(call, {base, exponent});
  requireFits(call, exponent, dtype);
  if (dtype.isInteger())
    call.builder.require(exponent.asNumber().toDouble() >= 0,
                         "an integer cannot be raised to a negative power");
}

static void checkWhere(const Call &call) {
  if (Type dtype = call.getResultDType(); dtype && dtype.isInteger())
    fitPromoted(1, {{2, "other"}})(call);
}

/// Thunder sends ignored targets to one class more, which a bad one reaches
/// too.
static void checkTargets(const Call &call, size_t ignorePosition) {
  Argument input = call(0, "input"), target = call(1, "target");
  if (!input.isTensor() || !target.isTensor() ||
      getRank(input.asTensor()) == 0 ||
      !getDType(target.asTensor()).isInteger())
    return;
  Shape shape = call.builder.getShape(input.asTensor());
  requireClasses(call.builder, target.asTensor(),
                 shape[shape.size() > 1 ? 1 : 0],
                 call(ignorePosition, "ignore_index").asInt(-100));
  auto result = dyn_cast_or_null<RankedTensorType>(
      call.resultTypes.empty() ? nullptr : call.resultTypes[0]);
  if (result && result.getRank() != getRank(target.asTensor()) &&
      llvm::any_of(call.arguments, [&](const Object &argument) {
        return Argument(call.builder, &argument, "reduction").is("none");
      }))
    call.builder.fail(
        "the trace gives the losses of an empty batch the wrong shape");
}

static void checkLogSumExp(const Call &call) {
  if (Type dtype = getInputDType(call);
      dtype && dtype.isInteger() && !dtype.isSignlessInteger(64))
    call.builder.fail("its decomposition wraps around in narrow integers; "
                      "convert the input to floats");
}

static void checkVariance(const Call &call) {
  if (Argument dim = call(1, "dim"); dim.isNumber() && dim.asNumber().isBool())
    call.builder.fail("Thunder has taken 'unbiased' for a dimension; pass "
                      "'correction' instead");
}

static void checkNoSequence(const Call &call) {
  if (call(0, "tensors").isSequence())
    call.builder.fail("Thunder leaves the tensors in a sequence as they are; "
                      "pass them one by one");
}

void sonde::trace_to_linalg::addPreconditions(Lowerings &lowerings) {
  llvm::StringMap<Precondition> &checks = lowerings.preconditions;
  checks["add"] = checks["sub"] = checkAlpha;
  checks["atleast_1d"] = checks["atleast_2d"] = checks["atleast_3d"] =
      checkNoSequence;
  checks["clamp"] = checks["clip"] = fitPromoted(0, {{1, "min"}, {2, "max"}});
  checks["clamp_max"] = fitPromoted(0, {{1, "max"}});
  checks["clamp_min"] = fitPromoted(0, {{1, "min"}});
  checks["cross_entropy"] = [](const Call &call) { checkTargets(call, 4); };
  checks["fill_"] = checks["full"] = checks["full_like"] = checkFill;
  checks["hardtanh"] = fitInput({{1, "min_val"}, {2, "max_val"}});
  checks["logsumexp"] = checkLogSumExp;
  checks["masked_fill"] = fitInput({{2, "value"}});
  checks["nll_loss"] = [](const Call &call) { checkTargets(call, 3); };
  checks["pad"] = fitInput({{3, "value"}});
  checks["pow"] = checkPow;
  checks["scatter"] = fitInput({{3, "value"}});
  checks["std"] = checks["var"] = checks["var_mean"] = checkVariance;
  checks["threshold"] = fitInput({{1, "threshold"}, {2, "value"}});
  checks["where"] = checkWhere;
}
