//===- MapElements.h - Applies a formula to each element --------*- C++ -*-===//
//
// Operands are tensors or Python numbers. They are broadcast and promoted as
// PyTorch does, which leaves a prim's operands as they are.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_REFERENCE_TRACETOLINALG_MAPELEMENTS_H
#define SONDE_REFERENCE_TRACETOLINALG_MAPELEMENTS_H

#include "Reference/TraceToLinalg/Lowerings.h"

namespace sonde::trace_to_linalg {

/// The kinds of types, in the order of promotion.
enum class Kind : uint8_t { Bool, Integer, Float, Complex };
Kind getKind(mlir::Type type);

/// The types that an elementwise op takes and gives.
struct Signature {
  enum Result : uint8_t { Common, Real, Boolean };
  /// How an op on narrow floats takes its operands.
  enum Precision : uint8_t {
    /// As they are.
    Narrow,
    /// In f32, with a number first rounded to the narrow type.
    Rounded,
    /// In f32, so that a scale of 65536 is no infinity.
    Wide
  };

  /// An operand of a lesser kind is promoted, and a greater one is an error.
  Kind least, greatest;
  Result result = Common;
  Precision precision = Rounded;
};
constexpr Signature kAnyNumber{Kind::Bool, Kind::Complex};
constexpr Signature kRealNumber{Kind::Bool, Kind::Float};
constexpr Signature kFloats{Kind::Float, Kind::Float};
constexpr Signature kInexact{Kind::Float, Kind::Complex};

/// Returns the type that PyTorch converts `arguments` to, of at least `least`.
mlir::Type promote(const Call &call, llvm::ArrayRef<Argument> arguments,
                   Kind least = Kind::Bool);

/// The first `numConditions` arguments are booleans, and are not promoted.
Object mapElements(const Call &call, llvm::ArrayRef<Argument> arguments,
                   Signature signature,
                   llvm::function_ref<Scalar(llvm::ArrayRef<Scalar>)> formula,
                   size_t numConditions = 0);

} // namespace sonde::trace_to_linalg

#endif // SONDE_REFERENCE_TRACETOLINALG_MAPELEMENTS_H
