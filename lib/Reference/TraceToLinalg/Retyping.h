//===- Retyping.h - Follows types that a trace has wrong --------*- C++ -*-===//
//
// To Thunder, `(x > 0) * 1000` holds i8, and to PyTorch i64. What follows in
// the trace was decomposed for the first type, and has to be run on the second.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_REFERENCE_TRACETOLINALG_RETYPING_H
#define SONDE_REFERENCE_TRACETOLINALG_RETYPING_H

#include "sonde/Dialect/Trace/IR/TraceOps.h"

namespace sonde::trace_to_linalg {

/// How the operands of a call differ in type from what the trace says.
class Retyping {
public:
  /// `getLowered` gives the tensor that a value stands for, if it is one.
  /// `outer` is that of the call whose decomposition holds `op`, or null.
  Retyping(trace::SymbolOp op,
           llvm::function_ref<mlir::Value(mlir::Value)> getLowered,
           const Retyping *outer);

  /// Returns true if an operand's type differs.
  explicit operator bool() const { return static_cast<bool>(actual); }

  /// Returns the trace's types, with the true one where they follow the
  /// operand.
  llvm::SmallVector<mlir::Type> getResultTypes() const;

  /// Once the call is lowered, says if a result rests on the wrong type.
  std::optional<std::string> findLostType() const;

private:
  mutable trace::SymbolOp op;
  llvm::function_ref<mlir::Value(mlir::Value)> getLowered;
  mlir::Type stated, actual;
  /// False if another operand rightly has the stated type.
  bool isStatedTypeWrong = true;
  /// Whether the stated type means "that of the operand" throughout the call.
  bool followsOperand = false;
};

} // namespace sonde::trace_to_linalg

#endif // SONDE_REFERENCE_TRACETOLINALG_RETYPING_H
