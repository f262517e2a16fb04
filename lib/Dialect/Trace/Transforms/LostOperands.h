//===- LostOperands.h - What cannot be observed after an op -----*- C++ -*-===//

#ifndef SONDE_DIALECT_TRACE_TRANSFORMS_LOSTOPERANDS_H
#define SONDE_DIALECT_TRACE_TRANSFORMS_LOSTOPERANDS_H

#include "Analysis/Flow/Calls.h"

namespace sonde::trace {

/// Finds the operands that a post probe has to leave out: a buffer that the op
/// may have freed, and an unranked tensor that it may have overwritten, as no
/// copy of one can be made.
class LostOperands {
public:
  explicit LostOperands(mlir::Operation *root) : root(root) {}

  bool isLost(mlir::Operation *op, mlir::Value operand);

private:
  bool mayFreeOuterBuffers(mlir::Operation *op);
  void findFreeingFunctions();

  mlir::Operation *root;
  /// These two are worked out at the first call with a buffer.
  std::optional<flow::CallIndex> calls;
  llvm::DenseSet<mlir::Operation *> freeingFunctions;
};

} // namespace sonde::trace

#endif // SONDE_DIALECT_TRACE_TRANSFORMS_LOSTOPERANDS_H
