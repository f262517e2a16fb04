//===- Elementwise.cpp - Lowers ops on one element at a time --------------===//
//
// Operands are tensors or Python numbers. They are broadcast and promoted as
// PyTorch does, which leaves a prim's operands as they are.
//
//===----------------------------------------------------------------------===//

#include "Conversion/TraceToLinalg/Lowerings.h"
#include "Conversion/TraceToLinalg/SpecialFunctions.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

using namespace mlir;
using namespace sonde::lowering;

namespace {
/// The kinds of types, in the order of promotion.
enum Kind : uint8_t { Bool, Integer, Float, Complex };

struct Signature {
  /// An operand of a lesser kind is promoted, and a greater one is an error.
  Kind least, greatest;
  /// Whether the op computes on narrow floats as they are, and not in f32.
  bool isExact = false;
  bool givesBool = false;
};
constexpr Signature kAnyNumber{Bool, Complex}, kRealNumber{Bool, Float};
constexpr Signature kFloats{Float, Float}, kInexact{Float, Complex};
constexpr Signature kBits{Bool, Integer};
constexpr Signature kOrdering{Bool, Float, true, true};
constexpr Signature kEquality{Bool, Complex, true, true};

using Formula = function_ref<Scalar(ArrayRef<Scalar>)>;
} // namespace

static Kind getKind(Type type) {
  if (type.isIntOrIndex())
    return type.isInteger(1) ? Bool : Integer;
  return isa<FloatType>(type) ? Float : Complex;
}

static Type getDefaultType(Builder &builder, Kind kind, bool isTensor) {
  if (kind <= Integer)
    return builder.getIntegerType(kind == Bool ? 1 : 64);
  Type real = isTensor ? builder.getF32Type() : builder.getF64Type();
  return kind == Float ? real : ComplexType::get(real);
}

/// Returns the type that holds the values of two types of one kind.
static Type widen(Type lhs, Type rhs) {
  auto getWidth = [](Type type) {
    auto complex = dyn_cast<ComplexType>(type);
    return (complex ? complex.getElementType() : type).getIntOrFloatBitWidth();
  };
  if (lhs == rhs || getWidth(lhs) != getWidth(rhs))
    return getWidth(lhs) > getWidth(rhs) ? lhs : rhs;
  if (isa<FloatType>(lhs))
    return Float32Type::get(lhs.getContext());
  return IntegerType::get(lhs.getContext(), std::min(2 * getWidth(lhs), 64U));
}

/// Among the operands of the greatest kind, tensors with dimensions decide the
/// type, then those without, and numbers last.
static Type promote(Builder &builder, ArrayRef<Value> operands, Kind least) {
  bool hasTensor = false;
  std::pair<Kind, int> best = {least, 0};
  Type type;
  for (Value operand : operands) {
    auto tensor = dyn_cast<RankedTensorType>(operand.getType());
    hasTensor |= static_cast<bool>(tensor);
    Type dtype = tensor ? tensor.getElementType() : operand.getType();
    std::pair<Kind, int> claim = {getKind(dtype),
                                  tensor ? 1 + (tensor.getRank() > 0) : 0};
    if (claim > best)
      type = tensor ? dtype : nullptr;
    else if (claim == best && tensor)
      type = widen(type, dtype);
    best = std::max(best, claim);
  }
  return type ? type : getDefaultType(builder, best.first, hasTensor);
}

/// The first `numConditions` arguments are booleans, and are not promoted.
static Object mapElements(const Call &call, ArrayRef<Argument> arguments,
                          Signature signature, Formula formula,
                          size_t numConditions = 0) {
  TensorBuilder &builder = call.builder;
  SmallVector<Value> operands, tensors;
  SmallVector<Alias *> aliases;
  for (Argument argument : arguments) {
    operands.push_back(argument.isTensor() ? argument.asTensor()
                                           : argument.asNumber().getValue());
    if (argument.isTensor()) {
      tensors.push_back(operands.back());
      aliases.push_back(argument.asAlias());
    }
  }
  Type common = promote(builder, ArrayRef(operands).drop_front(numConditions),
                        signature.least);
  if (getKind(common) > signature.greatest)
    builder.fail(getKind(common) == Complex ? "it cannot take complex numbers"
                                            : "it cannot take floats");
  if (call.hasFailed())
    return {};

  Type computed = signature.isExact ? common : getComputeType(common);
  auto compute = [&](ArrayRef<Scalar> elements) {
    Scalars inputs;
    for (auto [position, operand] : llvm::enumerate(operands)) {
      Scalar input = arguments[position].isTensor() ? elements.consume_front()
                                                    : Scalar(builder, operand);
      inputs.push_back(
          input.to(position < numConditions ? builder.getI1Type() : computed));
    }
    return formula(inputs);
  };
  Type result =
      call.getResultDType(signature.givesBool ? builder.getI1Type() : common);
  if (tensors.empty() &&
      !llvm::any_of(call.resultTypes, llvm::IsaPred<TensorType>))
    return compute({}).to(result);
  return call.storage.addTensor(builder.map(tensors, result, compute), aliases);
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

static Scalar getSign(Scalar x) {
  return x.isBool() ? x : (x > 0).to(x.getType()) - (x < 0).to(x.getType());
}

static Scalar getSignBit(Scalar x) {
  return (x.isFloat() ? x.like(1).apply<math::CopySignOp>(x) : x) < 0;
}

/// Dividing the least integer by -1 would trap, so that divisor is avoided.
static Scalar isMinusOne(Scalar y) { return eq(y, -1) & (y < 0); }

static Scalar divide(Scalar x, Scalar y) {
  if (getKind(x.getType()) >= Float)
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
  return mapElements(call, {call(0, "input"), exponent}, {Integer, Float},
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
                     kFloats, [](ArrayRef<Scalar> x) {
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

static Lowering scaled(Scalar (*formula)(Term, Term)) {
  return [=](const Call &call) {
    Argument alpha = call(Call::kKeyword, "alpha");
    return mapElements(call, {call(0, "input"), call(1, "other")}, kAnyNumber,
                       [&](ArrayRef<Scalar> x) {
                         if (alpha.isNone() || alpha.getLiteral() == 1)
                           return formula(x[0], x[1]);
                         return formula(x[0],
                                        x[1] * alpha.asScalar(x[1].getType()));
                       });
  };
}

template <Scalar (*Operator)(Term, Term)>
static Scalar onScalars(Scalar x, Scalar y) {
  return Operator(x, y);
}

static Object lowerTorchDiv(const Call &call) {
  Argument mode = call(Call::kKeyword, "rounding_mode");
  if (mode.isNone())
    return binary(kInexact, divide)(call);
  if (mode.is("floor"))
    return binary(kRealNumber, floorDivide)(call);
  return binary(kRealNumber, [](Scalar x, Scalar y) {
    return roundWith<math::TruncOp>(divide(x, y));
  })(call);
}

/// Thunder's `where(x > 0, x, 0)` turns NaN into 0.
static Object lowerRelu(const Call &call) {
  Object result =
      unary(kRealNumber, [](Scalar x) { return select(x < 0, 0, x); })(call);
  if (!call(1, "inplace").asBool() || call.hasFailed())
    return result;
  Alias *input = call(0, "input").asAlias();
  if (!input)
    return {};
  call.storage.write(input, result.value);
  return input;
}

static Object lowerLogSigmoidBackward(const Call &call) {
  return mapElements(call, {call(0, "grad"), call(1, "input")}, kFloats,
                     [](ArrayRef<Scalar> x) { return x[0] / (1 + exp(x[1])); });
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

void sonde::lowering::addElementwiseLowerings(Lowerings &table) {
  using UnaryRow = std::tuple<StringRef, Signature, Scalar (*)(Scalar)>;
  for (auto [name, signature, formula] : std::initializer_list<UnaryRow>{
           {"abs", kAnyNumber, abs},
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
           {"imag", kAnyNumber, getImaginary},
           {"isfinite", {Float, Float, false, true},
            [](Scalar x) {
    return abs(x) < INFINITY; }},
           {"isnan", kEquality, isNan},
           {"lgamma", kFloats, logGamma},
           {"log", kFloats, log},
           {"log10", kFloats, apply<math::Log10Op>},
           {"log1p", kFloats, apply<math::Log1pOp>},
           {"log2", kFloats, apply<math::Log2Op>},
           {"ndtri", kFloats, inverseNormalCdf},
           {"neg", kAnyNumber, [](Scalar x) {
    return -x; }},
           {"real", kAnyNumber, getReal},
           {"reciprocal", kInexact, [](Scalar x) {
    return 1 / x; }},
           {"round", kRealNumber, roundWith<math::RoundEvenOp>},
           {"rsqrt", kFloats, [](Scalar x) {
    return 1 / sqrt(x); }},
           {"sgn", kRealNumber, getSign},
           {"sigmoid", kFloats, [](Scalar x) {
    return 1 / (1 + exp(-x)); }},
           {"sign", kRealNumber, getSign},
           {"signbit", {Bool, Float, false, true}, getSignBit},
           {"sin", kFloats, apply<math::SinOp>},
           {"sinh", kFloats, apply<math::SinhOp>},
           {"sqrt", kFloats, sqrt},
           {"tan", kFloats, apply<math::TanOp>},
           {"tanh", kFloats, apply<math::TanhOp>},
           {"trunc", kRealNumber, roundWith<math::TruncOp>}})
    table.addToBoth(name, unary(signature, formula));

  using BinaryRow =
      std::tuple<StringRef, Signature, Scalar (*)(Scalar, Scalar)>;
  for (auto [name, signature, formula] : std::initializer_list<BinaryRow>{
           {"atan2", kFloats,
            [](Scalar x, Scalar y) { return x.apply<math::Atan2Op>(y); }},
           {"bitwise_and", kBits, onScalars<operator&>},
           {"bitwise_left_shift", {Integer, Integer}, shiftLeft},
           {"bitwise_or", kBits, onScalars<operator| >},
           {"bitwise_right_shift", {Integer, Integer}, shiftRight},
           {"bitwise_xor", kBits, onScalars<operator^ >},
           {"eq", kEquality, onScalars<eq>},
           {"floor_divide", kRealNumber, floorDivide},
           {"fmod", kRealNumber, fmod},
           {"ge", kOrdering, [](Scalar x, Scalar y) { return x >= y; }},
           {"gt", kOrdering, [](Scalar x, Scalar y) { return x > y; }},
           {"le", kOrdering, [](Scalar x, Scalar y) { return x <= y; }},
           {"lt", kOrdering, [](Scalar x, Scalar y) { return x < y; }},
           {"maximum", kRealNumber, onScalars<max>},
           {"minimum", kRealNumber, onScalars<min>},
           {"mul", kAnyNumber, onScalars<operator*>},
           {"ne", kEquality, onScalars<ne>},
           {"nextafter", {Float, Float, true}, nextAfter},
           {"py_floordiv", kRealNumber, floorDivide},
           {"remainder", kRealNumber, remainder},
           {"true_divide", kInexact, divide},
           {"zeta", kFloats, hurwitzZeta}})
    table.addToBoth(name, binary(signature, formula));

  table.addToBoth("add", scaled(operator+));
  table.addToBoth("frexp", lowerFrexp);
  table.addToBoth("lerp", lowerLerp);
  table.addToBoth("pow", lowerPow);
  table.addToBoth("sub", scaled(operator-));
  table.addToBoth("where", lowerWhere);
  table.prims["div"] = binary(kAnyNumber, divide);
  table.torch["clamp"] = table.torch["clip"] = [](const Call &call) {
    return clampBetween(call, call(1, "min"), call(2, "max"));
  };
  table.torch["clamp_max"] = [](const Call &call) {
    return clampBetween(call, call(Call::kKeyword, "min"), call(1, "max"));
  };
  table.torch["clamp_min"] = table.torch["clamp"];
  table.torch["div"] = lowerTorchDiv;
  table.torch["log_sigmoid_backward"] = lowerLogSigmoidBackward;
  table.corrections["relu"] = lowerRelu;
}
