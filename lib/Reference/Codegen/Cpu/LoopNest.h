//===- LoopNest.h - A linalg op as loops over strided memory ----*- C++ -*-===//

#ifndef SONDE_REFERENCE_CODEGEN_CPU_LOOPNEST_H
#define SONDE_REFERENCE_CODEGEN_CPU_LOOPNEST_H

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"

namespace sonde::cpu {

/// Shapes and indexing maps are gone from it, so ops that differ only in those
/// have equal nests.
struct LoopNest {
  struct Loop {
    mlir::OpFoldResult size;
    /// For each operand, how many elements a step moves.
    llvm::SmallVector<mlir::OpFoldResult> strides;
    bool isParallel;
    /// Its number in the op, for `linalg.index`.
    unsigned dim;
  };

  /// Builds what is dynamic in front of `op`. Returns nothing if an operand's
  /// elements are not evenly spaced in the loops.
  static std::optional<LoopNest> get(mlir::linalg::LinalgOp op);

  /// Moves inward the parallel loop that reads memory in the best order.
  void chooseInnermost();

  /// From the outside in. Loops of one step are left out.
  llvm::SmallVector<Loop> loops;
  /// For each operand, where its first element is in its allocation.
  llvm::SmallVector<mlir::OpFoldResult> offsets;
};

} // namespace sonde::cpu

#endif // SONDE_REFERENCE_CODEGEN_CPU_LOOPNEST_H
