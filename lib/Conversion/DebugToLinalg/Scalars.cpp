//===- Scalars.cpp - Arithmetic on single numbers -------------------------===//

#include "Conversion/DebugToLinalg/Scalars.h"

using namespace mlir;
using namespace sonde;
using debug_to_linalg::ScalarBuilder;

Value ScalarBuilder::toFloat(Value value, FloatType type, bool isUnsigned) {
  if (value.getType().isIndex())
    value = toCount(value);
  if (value.getType().isInteger() && isUnsigned)
    return arith::UIToFPOp::create(*this, type, value);
  if (value.getType().isInteger())
    return arith::SIToFPOp::create(*this, type, value);
  unsigned width = value.getType().getIntOrFloatBitWidth();
  if (width < type.getWidth())
    return arith::ExtFOp::create(*this, type, value);
  if (width > type.getWidth())
    return arith::TruncFOp::create(*this, type, value);
  return value;
}

Value ScalarBuilder::toCount(Value value) {
  Type type = value.getType();
  if (type.isIndex())
    return arith::IndexCastOp::create(*this, getI64Type(), value);
  if (type.isFloat())
    return arith::FPToSIOp::create(*this, getI64Type(), value);
  if (!type.isInteger(64))
    return arith::ExtUIOp::create(*this, getI64Type(), value);
  return value;
}

Value ScalarBuilder::putCount(Value cell, Value column,
                              table::CountColumns columns, Value count) {
  count = toCount(count);
  Value low = arith::AndIOp::create(
      *this, count, integer(getI64Type(), table::kLowModulus - 1));
  cell = put(cell, column, columns.whole, toReal(count));
  return put(cell, column, columns.low, toReal(low));
}

Value ScalarBuilder::restoreCount(Value whole, Value low) {
  Value multiple =
      multiply(subtract(whole, low), real(1.0 / table::kLowModulus));
  Value rounded = toCount(add(multiple, real(0.5)));
  Value high = arith::MulIOp::create(*this, rounded,
                                     integer(getI64Type(), table::kLowModulus));
  return arith::AddIOp::create(*this, high, toCount(low));
}
