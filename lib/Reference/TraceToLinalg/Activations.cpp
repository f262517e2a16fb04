//===- Activations.cpp - Lowers activation functions ----------------------===//
//
// PyTorch computes each in f32 and rounds once. Thunder's decompositions round
// after every step, so that they overflow in f16, and its `relu` hides a NaN.
//
//===----------------------------------------------------------------------===//

#include "Reference/TraceToLinalg/MapElements.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

using namespace mlir;
using namespace sonde::trace_to_linalg;

/// Gives the function's value for an element `x`.
using Activation = Scalar (*)(const Call &call, Scalar x);

static Scalar getParameter(Argument argument, Scalar x, double fallback) {
  return argument.isNone() ? x.like(fallback) : argument.asScalar(x.getType());
}

static Scalar logOnePlusExp(Scalar x) { return exp(x).apply<math::Log1pOp>(); }

static Scalar celu(const Call &call, Scalar x) {
  Scalar alpha = getParameter(call(1, "alpha"), x, 1);
  return select(x > 0, x, alpha * (x * (1 / alpha)).apply<math::ExpM1Op>());
}

static Scalar elu(const Call &call, Scalar x) {
  return select(x > 0, x,
                getParameter(call(1, "alpha"), x, 1) *
                    x.apply<math::ExpM1Op>());
}

static Scalar gelu(const Call &call, Scalar x) {
  Argument mode = call(1, "approximate");
  if (!mode.isNone() && !mode.is("none") && !mode.is("tanh"))
    call.builder.fail("expected 'approximate' to be 'none' or 'tanh'");
  if (!mode.is("tanh"))
    return 0.5 * x * (1 + (x * llvm::numbers::inv_sqrt2).apply<math::ErfOp>());
  Scalar inner =
      std::sqrt(2 / llvm::numbers::pi) * (x + 0.044715 * (x * x * x));
  return 0.5 * x * (1 + inner.apply<math::TanhOp>());
}

static Scalar hardSigmoid(const Call &, Scalar x) {
  return clamp(x + 3, 0, 6) / 6;
}

static Scalar hardSwish(const Call &, Scalar x) {
  return x * clamp(x + 3, 0, 6) / 6;
}

static Scalar logSigmoid(const Call &, Scalar x) {
  return min(x, 0) - logOnePlusExp(-abs(x));
}

static Scalar mish(const Call &, Scalar x) {
  return x * logOnePlusExp(x).apply<math::TanhOp>();
}

static Scalar relu(const Call &, Scalar x) { return select(x < 0, 0, x); }

static Scalar selu(const Call &, Scalar x) {
  constexpr double kAlpha = 1.6732632423543772, kScale = 1.0507009873554805;
  return select(x > 0, kScale * x, kScale * kAlpha * x.apply<math::ExpM1Op>());
}

static Scalar silu(const Call &, Scalar x) { return x / (1 + exp(-x)); }

static Scalar softplus(const Call &call, Scalar x) {
  Scalar beta = getParameter(call(1, "beta"), x, 1);
  return select(x * beta > getParameter(call(2, "threshold"), x, 20), x,
                logOnePlusExp(x * beta) / beta);
}

/// `inPlacePosition` is that of the argument `inplace`.
static Lowering activate(Activation activation, size_t inPlacePosition,
                         Signature signature = kFloats) {
  return [=](const Call &call) -> Object {
    Alias *input = call(0, "input").asAlias();
    Object result =
        mapElements(call, call(0, "input"), signature,
                    [&](ArrayRef<Scalar> x) { return activation(call, x[0]); });
    if (call.hasFailed() || !call(inPlacePosition, "inplace").asBool())
      return result;
    if (getDType(result.value) != getDType(input->value))
      return call.fail("it can only take floats");
    call.storage.write(input, result.value);
    return input;
  };
}

static Object lowerLogSigmoidBackward(const Call &call) {
  return mapElements(call, {call(0, "grad"), call(1, "input")}, kFloats,
                     [](ArrayRef<Scalar> x) { return x[0] / (1 + exp(x[1])); });
}

void sonde::trace_to_linalg::addActivationLowerings(Lowerings &lowerings) {
  lowerings.correct("celu", activate(celu, 2));
  lowerings.correct("elu", activate(elu, 2));
  lowerings.correct("gelu", activate(gelu, Call::kKeyword));
  lowerings.correct("hardsigmoid", activate(hardSigmoid, 1));
  lowerings.correct("hardswish", activate(hardSwish, 1));
  lowerings.correct("logsigmoid", activate(logSigmoid, Call::kKeyword));
  lowerings.correct("mish", activate(mish, 1));
  lowerings.correct("relu", activate(relu, 1, kRealNumber));
  lowerings.correct("selu", activate(selu, 1));
  lowerings.correct("silu", activate(silu, 1));
  lowerings.correct("softplus", activate(softplus, Call::kKeyword));
  lowerings.torch["log_sigmoid_backward"] = lowerLogSigmoidBackward;
}
