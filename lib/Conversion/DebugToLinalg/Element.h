//===- Element.h - One element, taken apart ---------------------*- C++ -*-===//

#ifndef SONDE_CONVERSION_DEBUGTOLINALG_ELEMENT_H
#define SONDE_CONVERSION_DEBUGTOLINALG_ELEMENT_H

#include "Conversion/DebugToLinalg/Scalars.h"

namespace sonde::debug_to_linalg {

struct Element {
  Element(ScalarBuilder &builder, mlir::Value element);

  /// Returns the narrowest of `f32` and `f64` that holds an element's size.
  static mlir::FloatType getMagnitudeType(mlir::Type element);

  /// A real number keeps its sign.
  mlir::Value magnitude;
  mlir::Value isNan, isInfinite, isSpecial;
  /// Its bits, folded into an `i32`.
  mlir::Value word;
};

} // namespace sonde::debug_to_linalg

#endif // SONDE_CONVERSION_DEBUGTOLINALG_ELEMENT_H
