//===- Scalar.cpp - Arithmetic that builds IR -----------------------------===//

#include "Reference/TraceToLinalg/Scalar.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Matchers.h"

#include <cmath>

using namespace mlir;

namespace sonde::trace_to_linalg {

static Type dropSign(Type type) {
  auto integer = dyn_cast<IntegerType>(type);
  return integer ? IntegerType::get(type.getContext(), integer.getWidth())
                 : type;
}

static Value castSign(ImplicitLocOpBuilder &builder, Value value, Type type) {
  if (value.getType() == type)
    return value;
  return UnrealizedConversionCastOp::create(builder, type, value).getResult(0);
}

static unsigned getWidth(Type type) {
  return type.isIndex() ? IndexType::kInternalStorageBitWidth
                        : type.getIntOrFloatBitWidth();
}

Scalar::Scalar(ImplicitLocOpBuilder &builder, Value value)
    : Scalar(&builder, castSign(builder, value, dropSign(value.getType())),
             value.getType()) {}

Value Scalar::getValue() const { return castSign(*builder, signless, type); }

Scalar Scalar::get(ImplicitLocOpBuilder &builder, Type type, double number) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return get(builder, complex.getElementType(), number).to(type);
  if (!isa<FloatType>(type))
    return getInt(builder, type, static_cast<int64_t>(number));
  return {builder,
          arith::ConstantOp::create(builder, FloatAttr::get(type, number))};
}

Scalar Scalar::getInt(ImplicitLocOpBuilder &builder, Type type,
                      int64_t number) {
  if (!type.isIntOrIndex())
    return get(builder, type, static_cast<double>(number));
  APInt bits = APInt(64, number, /*isSigned=*/true).sextOrTrunc(getWidth(type));
  return {&builder,
          arith::ConstantOp::create(builder,
                                    IntegerAttr::get(dropSign(type), bits)),
          type};
}

std::optional<int64_t> Scalar::getStatic() const {
  APInt bits;
  if (!matchPattern(signless, m_ConstantInt(&bits)))
    return std::nullopt;
  return isUnsigned() ? bits.getZExtValue() : bits.getSExtValue();
}

Scalar Scalar::bitcast(Type target) const {
  return {builder,
          builder->createOrFold<arith::BitcastOp>(dropSign(target), signless),
          target};
}

/// LLVM leaves a value out of range undefined. PyTorch takes what the
/// processor gives, which on x86 is the least integer.
static Scalar truncateFloat(Scalar x, unsigned width) {
  ImplicitLocOpBuilder &builder = x.getBuilder();
  Type type = builder.getIntegerType(width);
  Scalar isInRange = abs(x) < std::ldexp(1, static_cast<int>(width) - 1);
  Value integer = builder.createOrFold<arith::FPToSIOp>(
      type, select(isInRange, x, 0).getSignless());
  return select(isInRange, Scalar(builder, integer),
                getExtreme(builder, type, /*isGreatest=*/false));
}

Scalar Scalar::to(Type target) const {
  if (target == type)
    return *this;
  if (target.isInteger(1))
    return ne(*this, 0);
  if (auto complex = dyn_cast<ComplexType>(target)) {
    Type part = complex.getElementType();
    return makeComplex(getReal(*this).to(part), getImaginary(*this).to(part));
  }
  if (isComplex())
    return getReal(*this).to(target);

  // Indices pass through i64, and narrow floats through f32.
  Type i64 = builder->getI64Type();
  if (type.isIndex() || target.isIndex()) {
    if (type != i64 && target != i64)
      return to(i64).to(target);
    return {*builder,
            builder->createOrFold<arith::IndexCastOp>(target, signless)};
  }
  Type f32 = builder->getF32Type();
  if ((getComputeType(type) != type || getComputeType(target) != target) &&
      type != f32 && target != f32)
    return to(f32).to(target);
  if (isFloat() && isa<IntegerType>(target))
    return truncateFloat(*this, target.isSignlessInteger(32) ? 32 : 64)
        .to(target);

  Type result = dropSign(target);
  bool isWider = getWidth(target) > getWidth(type);
  Value value = signless;
  if (isFloat() && isWider)
    value = builder->createOrFold<arith::ExtFOp>(result, value);
  else if (isFloat())
    value = builder->createOrFold<arith::TruncFOp>(result, value);
  else if (isa<FloatType>(target) && isUnsigned())
    value = builder->createOrFold<arith::UIToFPOp>(result, value);
  else if (isa<FloatType>(target))
    value = builder->createOrFold<arith::SIToFPOp>(result, value);
  else if (isWider && isUnsigned())
    value = builder->createOrFold<arith::ExtUIOp>(result, value);
  else if (isWider)
    value = builder->createOrFold<arith::ExtSIOp>(result, value);
  else if (result != value.getType())
    value = builder->createOrFold<arith::TruncIOp>(result, value);
  return {builder, value, target};
}

template <typename FloatOp, typename SignedOp, typename UnsignedOp = SignedOp,
          typename ComplexOp = FloatOp>
static Scalar applyForType(Term lhs, Term rhs) {
  Scalar x = lhs.beside(rhs), y = rhs.beside(lhs);
  if (x.isComplex())
    return x.apply<ComplexOp>(y);
  if (x.isFloat())
    return x.apply<FloatOp>(y);
  return x.isUnsigned() ? x.apply<UnsignedOp>(y) : x.apply<SignedOp>(y);
}

Scalar operator+(Term lhs, Term rhs) {
  if (Scalar x = lhs.beside(rhs); x.isBool())
    return x | rhs;
  return applyForType<arith::AddFOp, arith::AddIOp, arith::AddIOp,
                      complex::AddOp>(lhs, rhs);
}
Scalar operator-(Term lhs, Term rhs) {
  return applyForType<arith::SubFOp, arith::SubIOp, arith::SubIOp,
                      complex::SubOp>(lhs, rhs);
}
Scalar operator*(Term lhs, Term rhs) {
  return applyForType<arith::MulFOp, arith::MulIOp, arith::MulIOp,
                      complex::MulOp>(lhs, rhs);
}
Scalar operator/(Term lhs, Term rhs) {
  return applyForType<arith::DivFOp, arith::DivSIOp, arith::DivUIOp,
                      complex::DivOp>(lhs, rhs);
}
Scalar operator%(Term lhs, Term rhs) {
  return applyForType<arith::RemFOp, arith::RemSIOp, arith::RemUIOp>(lhs, rhs);
}
Scalar operator&(Term lhs, Term rhs) {
  return lhs.beside(rhs).apply<arith::AndIOp>(rhs.beside(lhs));
}
Scalar operator|(Term lhs, Term rhs) {
  return lhs.beside(rhs).apply<arith::OrIOp>(rhs.beside(lhs));
}
Scalar operator^(Term lhs, Term rhs) {
  return lhs.beside(rhs).apply<arith::XOrIOp>(rhs.beside(lhs));
}
Scalar operator<<(Term lhs, Term rhs) {
  return lhs.beside(rhs).apply<arith::ShLIOp>(rhs.beside(lhs));
}
Scalar operator>>(Term lhs, Term rhs) {
  return applyForType<arith::ShRSIOp, arith::ShRSIOp, arith::ShRUIOp>(lhs, rhs);
}
Scalar operator-(Scalar x) {
  if (x.isComplex())
    return x.apply<complex::NegOp>();
  return x.isFloat() ? x.apply<arith::NegFOp>() : 0 - x;
}
Scalar operator~(Scalar x) { return x ^ -1; }

using FloatTest = arith::CmpFPredicate;
using IntTest = arith::CmpIPredicate;

static Scalar compare(Term lhs, Term rhs, FloatTest onFloats, IntTest onSigned,
                      IntTest onUnsigned) {
  Scalar x = lhs.beside(rhs);
  Value a = x.getSignless(), b = rhs.beside(lhs).getSignless();
  ImplicitLocOpBuilder &builder = x.getBuilder();
  if (x.isFloat())
    return {builder, builder.createOrFold<arith::CmpFOp>(onFloats, a, b)};
  return {builder, builder.createOrFold<arith::CmpIOp>(
                       x.isUnsigned() ? onUnsigned : onSigned, a, b)};
}

Scalar operator<(Term lhs, Term rhs) {
  return compare(lhs, rhs, FloatTest::OLT, IntTest::slt, IntTest::ult);
}
Scalar operator<=(Term lhs, Term rhs) {
  return compare(lhs, rhs, FloatTest::OLE, IntTest::sle, IntTest::ule);
}
Scalar operator>(Term lhs, Term rhs) { return rhs < lhs; }
Scalar operator>=(Term lhs, Term rhs) { return rhs <= lhs; }
Scalar eq(Term lhs, Term rhs) {
  Scalar x = lhs.beside(rhs), y = rhs.beside(lhs);
  if (x.isComplex())
    return eq(getReal(x), getReal(y)) & eq(getImaginary(x), getImaginary(y));
  return compare(x, y, FloatTest::OEQ, IntTest::eq, IntTest::eq);
}
Scalar ne(Term lhs, Term rhs) {
  if (Scalar x = lhs.beside(rhs); x.isComplex())
    return ~eq(x, rhs);
  return compare(lhs, rhs, FloatTest::UNE, IntTest::ne, IntTest::ne);
}
Scalar isNan(Scalar x) { return ne(x, x); }

Scalar select(Scalar condition, Term onTrue, Term onFalse) {
  Scalar x = onTrue.beside(onFalse);
  return x.withSignless(x.getBuilder().createOrFold<arith::SelectOp>(
      condition.getSignless(), x.getSignless(),
      onFalse.beside(onTrue).getSignless()));
}
Scalar min(Term lhs, Term rhs) {
  return applyForType<arith::MinimumFOp, arith::MinSIOp, arith::MinUIOp>(lhs,
                                                                         rhs);
}
Scalar max(Term lhs, Term rhs) {
  return applyForType<arith::MaximumFOp, arith::MaxSIOp, arith::MaxUIOp>(lhs,
                                                                         rhs);
}
Scalar clamp(Scalar x, Term low, Term high) { return max(min(x, high), low); }
Scalar multiplyAdd(Scalar x, Scalar y, Scalar z) {
  return x.isFloat() ? x.apply<math::FmaOp>(y, z) : x * y + z;
}
Scalar abs(Scalar x) {
  if (x.isComplex())
    return {x.getBuilder(),
            complex::AbsOp::create(x.getBuilder(), x.getSignless())};
  if (x.isFloat())
    return x.apply<math::AbsFOp>();
  return x.isUnsigned() ? x : max(x, -x);
}
Scalar exp(Scalar x) {
  return x.isComplex() ? x.apply<complex::ExpOp>() : x.apply<math::ExpOp>();
}
Scalar log(Scalar x) { return x.apply<math::LogOp>(); }
Scalar sqrt(Scalar x) { return x.apply<math::SqrtOp>(); }
Scalar floor(Scalar x) { return x.apply<math::FloorOp>(); }

Scalar makeComplex(Scalar real, Scalar imaginary) {
  ImplicitLocOpBuilder &builder = real.getBuilder();
  return {builder,
          complex::CreateOp::create(builder, ComplexType::get(real.getType()),
                                    real.getValue(), imaginary.getValue())};
}
Scalar getReal(Scalar x) {
  if (!x.isComplex())
    return x;
  return {x.getBuilder(),
          x.getBuilder().createOrFold<complex::ReOp>(x.getValue())};
}
Scalar getImaginary(Scalar x) {
  if (!x.isComplex())
    return x.like(0);
  return {x.getBuilder(),
          x.getBuilder().createOrFold<complex::ImOp>(x.getValue())};
}

Scalar getExtreme(ImplicitLocOpBuilder &builder, Type type, bool isGreatest) {
  if (!type.isIntOrIndex())
    return Scalar::get(builder, type, isGreatest ? INFINITY : -INFINITY);
  if (type.isUnsignedInteger() || type.isInteger(1))
    return Scalar::getInt(builder, type, isGreatest ? -1 : 0);
  return Scalar::getInt(builder, type,
                        isGreatest ? llvm::maxIntN(getWidth(type))
                                   : llvm::minIntN(getWidth(type)));
}

Scalars repeat(Scalar count, ArrayRef<Scalar> state,
               function_ref<Scalars(Scalar, ArrayRef<Scalar>)> step) {
  ImplicitLocOpBuilder &builder = count.getBuilder();
  auto unwrap = [](ArrayRef<Scalar> scalars) {
    return llvm::map_to_vector(scalars, std::mem_fn(&Scalar::getSignless));
  };
  auto wrap = [&](ValueRange values) {
    Scalars scalars;
    for (auto [initial, value] : llvm::zip_equal(state, values))
      scalars.push_back(initial.withSignless(value));
    return scalars;
  };
  Value zero = count.like(0).getValue(), one = count.like(1).getValue();
  auto loop =
      scf::ForOp::create(builder, zero, count.getValue(), one, unwrap(state));
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(loop.getBody());
  scf::YieldOp::create(builder, unwrap(step({builder, loop.getInductionVar()},
                                            wrap(loop.getRegionIterArgs()))));
  return wrap(loop.getResults());
}

Type getComputeType(Type type) {
  bool isNarrow = isa<FloatType>(type) && type.getIntOrFloatBitWidth() < 32;
  return isNarrow ? Float32Type::get(type.getContext()) : type;
}

} // namespace sonde::trace_to_linalg
