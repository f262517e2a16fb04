//===- Elementwise.cpp - Lowers ops on one element at a time --------------===//

#include "Reference/TraceToLinalg/MapElements.h"
#include "Reference/TraceToLinalg/SpecialFunctions.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

using namespace mlir;
using namespace sonde::trace_to_linalg;

static constexpr Signature kBits{Kind::Bool, Kind::Integer};
static constexpr Signature kIntegers{Kind::Integer, Kind::Integer};
static constexpr Signature kPart{Kind::Bool, Kind::Complex, Signature::Real};
static constexpr Signature kTest{Kind::Float, Kind::Float, Signature::Boolean};
static constexpr Signature kOrdering{Kind::Bool, Kind::Float,
                                     Signature::Boolean, Signature::Narrow};
static constexpr Signature kEquality{Kind::Bool, Kind::Complex,
                                     Signature::Boolean, Signature::Narrow};
static constexpr Signature kExactFloats{Kind::Float, Kind::Float,
                                        Signature::Common, Signature::Narrow};

static constexpr Signature widely(Signature signature) {
  signature.precision = Signature::Wide;
  return signature;
}

static Lowering unary(Signature signature, Scalar (*formula)(Scalar)) {
  return [=](const Call &call) {
    return mapElements(call, call(0, "input"), signature,
                       [&](ArrayRef<Scalar> x) { return formula(x[0]); });
  };
}

static Lowering binary(Signature signature, Scalar (*formula)(Scalar, Scalar)) {
  return [=](const Call &call) {
    return mapElements(call, {call(0, "input"), call(1, "other")}, signature,
                       [&](ArrayRef<Scalar> x) { return formula(x[0], x[1]); });
  };
}

template <typename Op>
static Scalar apply(Scalar x) {
  return x.apply<Op>();
}

template <typename Op>
static Scalar roundWith(Scalar x) {
  return x.isFloat() ? x.apply<Op>() : x;
}

static Scalar isFinite(Scalar x) { return abs(x) < INFINITY; }
static Scalar negate(Scalar x) { return -x; }
static Scalar invert(Scalar x) { return 1 / x; }
static Scalar invertRoot(Scalar x) { return 1 / sqrt(x); }
static Scalar sigmoid(Scalar x) { return 1 / (1 + exp(-x)); }

static Scalar getSign(Scalar x) {
  return x.isBool() ? x : (x > 0).to(x.getType()) - (x < 0).to(x.getType());
}

static Scalar getSignBit(Scalar x) {
  return (x.isFloat() ? x.like(1).apply<math::CopySignOp>(x) : x) < 0;
}

/// Dividing the least integer by -1 would trap, so that divisor is avoided.
static Scalar isMinusOne(Scalar y) { return eq(y, -1) & (y < 0); }

static Scalar divide(Scalar x, Scalar y) {
  if (getKind(x.getType()) >= Kind::Float)
    return x / y;
  return select(isMinusOne(y), -x, x / select(isMinusOne(y), 1, y));
}

static Scalar fmod(Scalar x, Scalar y) {
  return x % (x.isFloat() ? y : select(isMinusOne(y), 1, y));
}

/// Returns true if truncating the quotient rounded it up.
static Scalar isRoundedUp(Scalar rest, Scalar y) {
  return ne(rest, 0) & ne(rest < 0, y < 0);
}

static Scalar remainder(Scalar x, Scalar y) {
  Scalar rest = fmod(x, y);
  return select(isRoundedUp(rest, y), rest + y, rest);
}

static Scalar floorDivide(Scalar x, Scalar y) {
  Scalar rest = fmod(x, y);
  Scalar quotient = divide(x - rest, y) - isRoundedUp(rest, y).to(x.getType());
  if (!x.isFloat())
    return quotient;
  return select(eq(y, 0), x / y, quotient.apply<math::RoundEvenOp>());
}

static Scalar powerOfInteger(Scalar base, Scalar exponent) {
  int64_t width = base.getType().getIntOrFloatBitWidth();
  Scalar count = Scalar::getInt(base.getBuilder(),
                                base.getBuilder().getIndexType(), width);
  Scalar result = repeat(count, {base.like(1), base, exponent},
                         [](Scalar, ArrayRef<Scalar> state) {
                           return Scalars{select(ne(state[2] & 1, 0),
                                                 state[0] * state[1], state[0]),
                                          state[1] * state[1], state[2] >> 1};
                         })[0];
  return select((exponent < 0) & ne(abs(base), 1), 0, result);
}

static Object lowerPow(const Call &call) {
  Argument exponent = call(1, "exponent");
  double literal = exponent.getLiteral().value_or(NAN);
  return mapElements(call, {call(0, "input"), exponent},
                     {Kind::Integer, Kind::Float},
                     [&](ArrayRef<Scalar> operands) {
                       // PyTorch has the same special cases.
                       Scalar x = operands[0];
                       if (literal == 2 || literal == 3)
                         return literal == 2 ? x * x : x * x * x;
                       if (!x.isFloat())
                         return powerOfInteger(x, operands[1]);
                       if (std::abs(literal) == 0.5)
                         return literal > 0 ? sqrt(x) : 1 / sqrt(x);
                       if (literal == -1 || literal == -2)
                         return 1 / (literal == -1 ? x : x * x);
                       return x.apply<math::PowFOp>(operands[1]);
                     });
}

static Scalar isShiftValid(Scalar amount) {
  return (amount >= 0) & (amount < amount.getType().getIntOrFloatBitWidth());
}

static Scalar shiftLeft(Scalar x, Scalar amount) {
  return select(isShiftValid(amount), x << amount, 0);
}

static Scalar shiftRight(Scalar x, Scalar amount) {
  return select(isShiftValid(amount), x >> amount,
                select(x < 0, x.like(-1), 0));
}

static Object lowerWhere(const Call &call) {
  if (Argument condition = call(0, "condition");
      condition.isTensor() && !getDType(condition.asTensor()).isInteger(1))
    return call.fail("expected 'condition' to hold booleans");
  return mapElements(
      call, {call(0, "condition"), call(1, "input"), call(2, "other")},
      kAnyNumber, [](ArrayRef<Scalar> x) { return select(x[0], x[1], x[2]); },
      /*numConditions=*/1);
}

static Object lowerLerp(const Call &call) {
  return mapElements(call,
                     {call(0, "input"), call(1, "end"), call(2, "weight")},
                     widely(kFloats), [](ArrayRef<Scalar> x) {
                       // Starting at the nearer end makes both ends exact.
                       Scalar span = x[1] - x[0];
                       return select(abs(x[2]) < 0.5, x[0] + x[2] * span,
                                     x[1] - span * (1 - x[2]));
                     });
}

static Object lowerFrexp(const Call &call) {
  Value input = call(0, "input").asTensor();
  if (call.hasFailed())
    return {};
  auto getPart = [&](size_t part, Type dtype) {
    return call.builder.map(input, dtype, [&](ArrayRef<Scalar> x) {
      return splitExponent(x[0])[part];
    });
  };
  return call.makeTuple(
      {getPart(0, getDType(input)), getPart(1, call.builder.getI32Type())});
}

/// `sign` tells `add` from `sub`.
static Lowering addScaled(int sign) {
  return [=](const Call &call) {
    Argument alpha = call(Call::kKeyword, "alpha");
    auto formula = [&](ArrayRef<Scalar> x) {
      if (alpha.isNone() || alpha.getLiteral() == 1)
        return sign > 0 ? x[0] + x[1] : x[0] - x[1];
      Scalar factor = alpha.asScalar(x[1].getType());
      return multiplyAdd(x[1], sign > 0 ? factor : -factor, x[0]);
    };
    return mapElements(call, {call(0, "input"), call(1, "other")}, kAnyNumber,
                       formula);
  };
}

/// Lowers `addcmul` and `addcdiv`.
static Lowering addCombined(Signature signature,
                            Scalar (*combine)(Term, Term)) {
  return [=](const Call &call) {
    Argument value = call(Call::kKeyword, "value");
    auto formula = [&](ArrayRef<Scalar> x) {
      Scalar scaled =
          value.isNone() ? x[1] : value.asScalar(x[1].getType()) * x[1];
      return x[0] + combine(scaled, x[2]);
    };
    return mapElements(
        call, {call(0, "input"), call(1, "tensor1"), call(2, "tensor2")},
        signature, formula);
  };
}

template <Scalar (*Operator)(Term, Term)>
static Scalar onScalars(Scalar x, Scalar y) {
  return Operator(x, y);
}

static Object lowerTorchDiv(const Call &call) {
  Argument mode = call(Call::kKeyword, "rounding_mode");
  if (mode.isNone())
    return binary(widely(kInexact), divide)(call);
  if (mode.is("floor"))
    return binary(widely(kRealNumber), floorDivide)(call);
  if (!mode.is("trunc"))
    return call.fail("expected 'rounding_mode' to be 'floor' or 'trunc'");
  return binary(widely(kRealNumber), [](Scalar x, Scalar y) {
    return roundWith<math::TruncOp>(divide(x, y));
  })(call);
}

static Object lowerMaskedFill(const Call &call) {
  Alias *input = call(0, "input").asAlias();
  Argument mask = call(1, "mask"), value = call(2, "value");
  if (!input || !mask.asTensor() || !getDType(mask.asTensor()).isInteger(1))
    return call.fail("expected 'mask' to hold booleans");
  Type dtype = getDType(input->value);
  return call.builder.map({input->value, mask.asTensor()}, dtype,
                          [&](ArrayRef<Scalar> x) {
                            return select(x[1], value.asScalar(dtype), x[0]);
                          });
}

static Object lowerPolygamma(const Call &call) {
  int64_t order = call(0, "n").asInt();
  if (order < 0)
    return call.fail("expected 'n' not to be negative");
  return mapElements(call, call(1, "input"), kFloats, [&](ArrayRef<Scalar> x) {
    return polygamma(order, x[0]);
  });
}

static Object clampBetween(const Call &call, Argument low, Argument high) {
  SmallVector<Argument> arguments = {call(0, "input"), low, high};
  llvm::erase_if(arguments, std::mem_fn(&Argument::isNone));
  if (arguments.size() < 2)
    return call.fail("expected an input and a bound");
  return mapElements(call, arguments, kRealNumber, [&](ArrayRef<Scalar> x) {
    Scalar raised = low.isNone() ? x[0] : max(x[0], x[1]);
    return high.isNone() ? raised : min(raised, x.back());
  });
}

/// On wide floats of one type, a plain binary call is its decomposition. That
/// is then what runs, and what the probes inside it see.
static bool isMoreThanItsPrim(const Call &call) {
  Argument alpha = call(Call::kKeyword, "alpha");
  if ((!alpha.isNone() && alpha.getLiteral() != 1) ||
      !call(Call::kKeyword, "rounding_mode").isNone())
    return true;
  SmallVector<Type, 2> types;
  for (Argument operand : {call(0, "input"), call(1, "other")})
    if (operand.isTensor())
      types.push_back(getDType(operand.asTensor()));
  return types.empty() || !llvm::all_equal(types) ||
         !isa<Float32Type, Float64Type>(types[0]);
}

void sonde::trace_to_linalg::addElementwiseLowerings(Lowerings &lowerings) {
  using UnaryRow = std::tuple<StringRef, Signature, Scalar (*)(Scalar)>;
  for (auto [name, signature, formula] : std::initializer_list<UnaryRow>{
           {"abs", kPart, abs},
           {"acos", kFloats, apply<math::AcosOp>},
           {"acosh", kFloats, apply<math::AcoshOp>},
           {"asin", kFloats, apply<math::AsinOp>},
           {"asinh", kFloats, apply<math::AsinhOp>},
           {"atan", kFloats, apply<math::AtanOp>},
           {"atanh", kFloats, apply<math::AtanhOp>},
           {"bitwise_not", kBits, operator~},
           {"ceil", kRealNumber, roundWith<math::CeilOp>},
           {"cos", kFloats, apply<math::CosOp>},
           {"cosh", kFloats, apply<math::CoshOp>},
           {"digamma", kFloats, digamma},
           {"erf", kFloats, apply<math::ErfOp>},
           {"erfc", kFloats, apply<math::ErfcOp>},
           {"erfcinv", kFloats, inverseErfc},
           {"erfinv", kFloats, inverseErf},
           {"exp", kInexact, exp},
           {"exp2", kFloats, apply<math::Exp2Op>},
           {"expm1", kFloats, apply<math::ExpM1Op>},
           {"floor", kRealNumber, roundWith<math::FloorOp>},
           {"imag", kPart, getImaginary},
           {"isfinite", kTest, isFinite},
           {"isnan", kEquality, isNan},
           {"lgamma", kFloats, logGamma},
           {"log", kFloats, log},
           {"log10", kFloats, apply<math::Log10Op>},
           {"log1p", kFloats, apply<math::Log1pOp>},
           {"log2", kFloats, apply<math::Log2Op>},
           {"ndtri", kFloats, inverseNormalCdf},
           {"neg", kAnyNumber, negate},
           {"real", kPart, getReal},
           {"reciprocal", kInexact, invert},
           {"round", kRealNumber, roundWith<math::RoundEvenOp>},
           {"rsqrt", kFloats, invertRoot},
           {"sgn", kRealNumber, getSign},
           {"sigmoid", kInexact, sigmoid},
           {"sign", kRealNumber, getSign},
           {"signbit", kTest, getSignBit},
           {"sin", kFloats, apply<math::SinOp>},
           {"sinh", kFloats, apply<math::SinhOp>},
           {"sqrt", kFloats, sqrt},
           {"tan", kFloats, apply<math::TanOp>},
           {"tanh", kFloats, apply<math::TanhOp>},
           {"trunc", kRealNumber, roundWith<math::TruncOp>}})
    lowerings.addToBoth(name, unary(signature, formula));

  using BinaryRow =
      std::tuple<StringRef, Signature, Scalar (*)(Scalar, Scalar)>;
  for (auto [name, signature, formula] : std::initializer_list<BinaryRow>{
           {"atan2", kFloats,
            [](Scalar x, Scalar y) { return x.apply<math::Atan2Op>(y); }},
           {"bitwise_and", kBits, onScalars<operator&>},
           {"bitwise_left_shift", kIntegers, shiftLeft},
           {"bitwise_or", kBits, onScalars<operator| >},
           {"bitwise_right_shift", kIntegers, shiftRight},
           {"bitwise_xor", kBits, onScalars<operator^ >},
           {"eq", kEquality, onScalars<eq>},
           {"floor_divide", widely(kRealNumber), floorDivide},
           {"fmod", kRealNumber, fmod},
           {"ge", kOrdering, [](Scalar x, Scalar y) { return x >= y; }},
           {"gt", kOrdering, [](Scalar x, Scalar y) { return x > y; }},
           {"le", kOrdering, [](Scalar x, Scalar y) { return x <= y; }},
           {"lt", kOrdering, [](Scalar x, Scalar y) { return x < y; }},
           {"maximum", kRealNumber, onScalars<max>},
           {"minimum", kRealNumber, onScalars<min>},
           {"mul", widely(kAnyNumber), onScalars<operator*>},
           {"ne", kEquality, onScalars<ne>},
           {"nextafter", kExactFloats, nextAfter},
           {"py_floordiv", widely(kRealNumber), floorDivide},
           {"remainder", kRealNumber, remainder},
           {"true_divide", widely(kInexact), divide},
           {"zeta", kFloats, hurwitzZeta}})
    lowerings.addToBoth(name, binary(signature, formula));

  lowerings.addToBoth("add", addScaled(1));
  lowerings.addToBoth("frexp", lowerFrexp);
  lowerings.addToBoth("lerp", lowerLerp);
  lowerings.addToBoth("pow", lowerPow);
  lowerings.addToBoth("sub", addScaled(-1));
  lowerings.addToBoth("where", lowerWhere);
  lowerings.prims["div"] = binary(widely(kAnyNumber), divide);
  lowerings.torch["clamp"] = lowerings.torch["clip"] = [](const Call &call) {
    return clampBetween(call, call(1, "min"), call(2, "max"));
  };
  lowerings.torch["clamp_max"] = [](const Call &call) {
    return clampBetween(call, call(Call::kKeyword, "min"), call(1, "max"));
  };
  lowerings.torch["clamp_min"] = lowerings.torch["clamp"];
  lowerings.torch["div"] = lowerTorchDiv;
  lowerings.torch["addcdiv"] = addCombined(kInexact, operator/);
  lowerings.torch["addcmul"] = addCombined(kAnyNumber, operator*);
  lowerings.torch["masked_fill"] = lowerMaskedFill;
  lowerings.torch["polygamma"] = lowerPolygamma;

  // Thunder rounds between the steps of these, or promotes to another type.
  for (StringRef name :
       {"addcdiv", "addcmul", "bitwise_and", "bitwise_or", "bitwise_xor",
        "clamp", "clamp_max", "clamp_min", "floor_divide", "fmod",
        "masked_fill", "polygamma", "pow", "remainder", "sigmoid", "where"})
    lowerings.correct(name, lowerings.torch[name]);
  for (StringRef name : {"add", "div", "eq", "ge", "gt", "le", "lt", "maximum",
                         "minimum", "mul", "ne", "sub", "true_divide"})
    lowerings.correct(name, lowerings.torch[name], isMoreThanItsPrim);
}
