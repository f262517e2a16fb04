//===- OpKinds.h - How an op hands on the errors of its operands *- C++ -*-===//

#ifndef SONDE_VERDICT_DIFF_OPKINDS_H
#define SONDE_VERDICT_DIFF_OPKINDS_H

#include "Analysis/Plan/Plan.h"
#include "llvm/ADT/StringRef.h"

namespace sonde::diff {

enum class OpKind : uint8_t {
  Unknown,
  /// Each element of the result is one of an operand's, or a cast of it.
  Copy,
  /// The same, but the elements choose, as in a maximum.
  Choice,
  /// The least error in an operand can change an element altogether.
  Step,
  /// Its first operand passes or not, as the others say.
  Gate,
  Add,
  Multiply,
  /// Small elements of the last operand make large errors.
  Divide,
  Logarithm,
  Exponential,
  /// A function whose slope is at most about 1, and the gradient of one.
  Smooth,
  SmoothGradient,
  Sum,
  Mean,
  Variance,
  Contraction,
  Normalization,
  Softmax,
  Attention,
  /// The gradient of one of the last four.
  Gradient,
  /// An inverse or a factorization of a matrix.
  Solver,
};

/// Returns the name of an op without its dialect and what marks its variants,
/// such as `add` for `aten._foreach_add_` and for `arith.addf`.
llvm::StringRef getBaseName(llvm::StringRef op);

/// Returns the base name of the op that computes one of a probe's values.
llvm::StringRef getFunction(const plan::ProbeInfo &probe, size_t value);

OpKind classify(const plan::ProbeInfo &probe, size_t value);

} // namespace sonde::diff

#endif // SONDE_VERDICT_DIFF_OPKINDS_H
