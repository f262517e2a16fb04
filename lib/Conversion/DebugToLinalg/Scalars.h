//===- Scalars.h - Arithmetic on single numbers -----------------*- C++ -*-===//

#ifndef SONDE_CONVERSION_DEBUGTOLINALG_SCALARS_H
#define SONDE_CONVERSION_DEBUGTOLINALG_SCALARS_H

#include "Conversion/LowerDebug/Table.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace sonde::debug_to_linalg {

/// Builds the body of a linalg op. A `real` is an `f64`, and a count an `i64`.
struct ScalarBuilder : mlir::ImplicitLocOpBuilder {
  using Value = mlir::Value;

  ScalarBuilder(mlir::Location loc, mlir::OpBuilder &builder)
      : ImplicitLocOpBuilder(loc, builder) {}

  Value index(int64_t number) {
    return mlir::arith::ConstantIndexOp::create(*this, number);
  }
  Value integer(mlir::Type type, int64_t number) {
    return mlir::arith::ConstantOp::create(*this, getIntegerAttr(type, number));
  }
  Value number(mlir::Type type, double number) {
    return mlir::arith::ConstantOp::create(*this, getFloatAttr(type, number));
  }
  Value real(double value) { return number(getF64Type(), value); }

  Value add(Value lhs, Value rhs) {
    return mlir::arith::AddFOp::create(*this, lhs, rhs);
  }
  Value subtract(Value lhs, Value rhs) {
    return mlir::arith::SubFOp::create(*this, lhs, rhs);
  }
  Value multiply(Value lhs, Value rhs) {
    return mlir::arith::MulFOp::create(*this, lhs, rhs);
  }
  Value divide(Value lhs, Value rhs) {
    return mlir::arith::DivFOp::create(*this, lhs, rhs);
  }
  Value min(Value lhs, Value rhs) {
    return mlir::arith::MinimumFOp::create(*this, lhs, rhs);
  }
  Value max(Value lhs, Value rhs) {
    return mlir::arith::MaximumFOp::create(*this, lhs, rhs);
  }
  Value select(Value condition, Value whenTrue, Value whenFalse) {
    return mlir::arith::SelectOp::create(*this, condition, whenTrue, whenFalse);
  }
  Value isZero(Value value) {
    return mlir::arith::CmpFOp::create(*this, mlir::arith::CmpFPredicate::OEQ,
                                       value, number(value.getType(), 0));
  }
  Value is(Value axis, int64_t position) {
    return mlir::arith::CmpIOp::create(*this, mlir::arith::CmpIPredicate::eq,
                                       axis, index(position));
  }

  /// Converts a signless number to a float of `type`.
  Value toFloat(Value value, mlir::FloatType type, bool isUnsigned = false);
  Value toReal(Value value) { return toFloat(value, getF64Type()); }
  /// Converts an index or an unsigned integer, or rounds a real towards zero.
  Value toCount(Value value);

  /// Returns `value` where `column` is `field`, and else `cell`.
  Value put(Value cell, Value column, size_t field, Value value) {
    return select(is(column, static_cast<int64_t>(field)), value, cell);
  }
  /// Likewise for both columns of a count.
  Value putCount(Value cell, Value column, table::CountColumns columns,
                 Value count);
  /// Returns the count that two such cells hold, even if they were narrowed.
  Value restoreCount(Value whole, Value low);
};

} // namespace sonde::debug_to_linalg

#endif // SONDE_CONVERSION_DEBUGTOLINALG_SCALARS_H
