//===- Element.cpp - One element, taken apart -----------------------------===//

#include "Conversion/DebugToLinalg/Element.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace sonde::debug_to_linalg;

FloatType Element::getMagnitudeType(Type element) {
  bool isNarrow = element.isIntOrFloat() && element.getIntOrFloatBitWidth() <=
                                                (element.isInteger() ? 16 : 32);
  Builder builder(element.getContext());
  return isNarrow ? builder.getF32Type() : builder.getF64Type();
}

/// Folds a signless number's bits into an `i32`.
static Value getWord(ScalarBuilder &builder, Value number) {
  Type i32 = builder.getI32Type(), type = number.getType();
  unsigned width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  Type integer = builder.getIntegerType(width);
  if (type.isIndex())
    number = arith::IndexCastOp::create(builder, integer, number);
  else if (type != integer)
    number = arith::BitcastOp::create(builder, integer, number);
  if (width <= 32)
    return width == 32 ? number : arith::ExtUIOp::create(builder, i32, number);
  Value high =
      arith::ShRUIOp::create(builder, number, builder.integer(integer, 32));
  return arith::TruncIOp::create(builder, i32,
                                 arith::XOrIOp::create(builder, number, high));
}

Element::Element(ScalarBuilder &builder, Value element) {
  Type type = element.getType();
  FloatType real = getMagnitudeType(type);
  if (isa<ComplexType>(type)) {
    Element re(builder, complex::ReOp::create(builder, element)),
        im(builder, complex::ImOp::create(builder, element));
    magnitude = complex::AbsOp::create(
        builder, complex::CreateOp::create(builder, ComplexType::get(real),
                                           builder.toReal(re.magnitude),
                                           builder.toReal(im.magnitude)));
    isNan = arith::OrIOp::create(builder, re.isNan, im.isNan);
    isInfinite = arith::SelectOp::create(
        builder, isNan, builder.integer(builder.getI1Type(), 0),
        arith::OrIOp::create(builder, re.isInfinite, im.isInfinite));
    isSpecial = arith::OrIOp::create(builder, isNan, isInfinite);
    word = arith::SubIOp::create(builder, re.word, im.word);
    return;
  }
  if (type.isInteger() && !type.isSignlessInteger())
    element = UnrealizedConversionCastOp::create(
                  builder, builder.getIntegerType(type.getIntOrFloatBitWidth()),
                  element)
                  .getResult(0);
  magnitude = builder.toFloat(element, real,
                              type.isUnsignedInteger() || type.isInteger(1));
  isNan = arith::CmpFOp::create(builder, arith::CmpFPredicate::UNO, magnitude,
                                magnitude);
  isInfinite = arith::CmpFOp::create(builder, arith::CmpFPredicate::OEQ,
                                     math::AbsFOp::create(builder, magnitude),
                                     builder.number(real, INFINITY));
  isSpecial = arith::OrIOp::create(builder, isNan, isInfinite);
  word = getWord(builder, element);
}
