//===- Scalar.h - Arithmetic that builds IR ---------------------*- C++ -*-===//
//
// Lets a lowering write `select(x < 0, -x, x)`. Each operator picks the op for
// the operands' type, and folds it where it can, so static sizes stay static.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_REFERENCE_TRACETOLINALG_SCALAR_H
#define SONDE_REFERENCE_TRACETOLINALG_SCALAR_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

namespace sonde::trace_to_linalg {

/// A number in the program: an element, a size or a Python scalar.
class Scalar {
public:
  Scalar() = default;
  Scalar(mlir::ImplicitLocOpBuilder &builder, mlir::Value value);

  static Scalar get(mlir::ImplicitLocOpBuilder &builder, mlir::Type type,
                    double number);
  static Scalar getInt(mlir::ImplicitLocOpBuilder &builder, mlir::Type type,
                       int64_t number);

  /// Returns a constant of this type.
  Scalar like(double number) const { return get(*builder, type, number); }
  Scalar likeInt(int64_t number) const {
    return getInt(*builder, type, number);
  }

  mlir::Type getType() const { return type; }
  mlir::Value getValue() const;
  mlir::ImplicitLocOpBuilder &getBuilder() const { return *builder; }

  /// Returns the value of a constant integer or size.
  std::optional<int64_t> getStatic() const;

  bool isFloat() const { return mlir::isa<mlir::FloatType>(type); }
  bool isComplex() const { return mlir::isa<mlir::ComplexType>(type); }
  bool isBool() const { return type.isInteger(1); }
  bool isUnsigned() const { return isBool() || type.isUnsignedInteger(); }

  /// Converts as PyTorch does.
  Scalar to(mlir::Type target) const;
  Scalar toIndex() const { return to(builder->getIndexType()); }
  Scalar toDouble() const { return to(builder->getF64Type()); }
  Scalar bitcast(mlir::Type target) const;

  /// Builds an op whose operands and result all have this type.
  template <typename Op, typename... Others>
  Scalar apply(Others... others) const {
    return {builder, builder->createOrFold<Op>(signless, others.signless...),
            type};
  }

  /// The value as `arith` takes it, which is without a sign in its type.
  mlir::Value getSignless() const { return signless; }
  Scalar withSignless(mlir::Value value) const {
    return {builder, value, type};
  }

  explicit operator bool() const { return static_cast<bool>(signless); }

private:
  Scalar(mlir::ImplicitLocOpBuilder *builder, mlir::Value signless,
         mlir::Type type)
      : builder(builder), signless(signless), type(type) {}

  mlir::ImplicitLocOpBuilder *builder = nullptr;
  mlir::Value signless;
  mlir::Type type;
};

using Scalars = llvm::SmallVector<Scalar, 4>;

/// A scalar, or a constant that takes the type of the scalar beside it.
class Term {
public:
  Term(Scalar scalar) : scalar(scalar) {}
  Term(double number) : number(number) {}

  Scalar beside(const Term &other) const {
    return scalar ? scalar : other.scalar.like(number);
  }

private:
  Scalar scalar;
  double number = 0;
};

/// On integers, `/` truncates and `%` has the dividend's sign, as in C++.
Scalar operator+(Term lhs, Term rhs);
Scalar operator-(Term lhs, Term rhs);
Scalar operator*(Term lhs, Term rhs);
Scalar operator/(Term lhs, Term rhs);
Scalar operator%(Term lhs, Term rhs);
Scalar operator&(Term lhs, Term rhs);
Scalar operator|(Term lhs, Term rhs);
Scalar operator^(Term lhs, Term rhs);
Scalar operator<<(Term lhs, Term rhs);
Scalar operator>>(Term lhs, Term rhs);
Scalar operator-(Scalar x);
Scalar operator~(Scalar x);

Scalar operator<(Term lhs, Term rhs);
Scalar operator<=(Term lhs, Term rhs);
Scalar operator>(Term lhs, Term rhs);
Scalar operator>=(Term lhs, Term rhs);
Scalar eq(Term lhs, Term rhs);
Scalar ne(Term lhs, Term rhs);
Scalar isNan(Scalar x);

Scalar select(Scalar condition, Term onTrue, Term onFalse);
/// A NaN on either side is the result.
Scalar min(Term lhs, Term rhs);
Scalar max(Term lhs, Term rhs);
Scalar clamp(Scalar x, Term low, Term high);
/// Returns `x * y + z`. For real floats it rounds, or overflows, only once.
Scalar multiplyAdd(Scalar x, Scalar y, Scalar z);
Scalar abs(Scalar x);
Scalar exp(Scalar x);
Scalar log(Scalar x);
Scalar sqrt(Scalar x);
Scalar floor(Scalar x);

Scalar makeComplex(Scalar real, Scalar imaginary);
Scalar getReal(Scalar x);
Scalar getImaginary(Scalar x);

/// Returns the least or the greatest value of a type, which may be infinite.
Scalar getExtreme(mlir::ImplicitLocOpBuilder &builder, mlir::Type type,
                  bool isGreatest);

/// Builds a loop of `count` steps, each of which gives the next state.
Scalars
repeat(Scalar count, llvm::ArrayRef<Scalar> state,
       llvm::function_ref<Scalars(Scalar, llvm::ArrayRef<Scalar>)> step);

/// Returns the type that PyTorch computes in: `f32` for narrower floats.
mlir::Type getComputeType(mlir::Type type);

} // namespace sonde::trace_to_linalg

#endif // SONDE_REFERENCE_TRACETOLINALG_SCALAR_H
