//===- FreeBuffers.h - Frees the buffers of a function ----------*- C++ -*-===//

#ifndef SONDE_REFERENCE_CODEGEN_FREEBUFFERS_H
#define SONDE_REFERENCE_CODEGEN_FREEBUFFERS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace sonde::codegen {

/// Follows upstream's convention: a function does not own its arguments, and
/// its caller owns its results. Allocations that are marked as manual are left
/// alone. Fails, with nothing changed, if control flow makes or passes buffers.
mlir::LogicalResult freeAtLastUses(mlir::func::FuncOp function);

/// Copies each result that may be the same buffer as an earlier one. A caller
/// frees them all, and upstream's pass does not see to that.
void separateResults(mlir::func::FuncOp function);

} // namespace sonde::codegen

#endif // SONDE_REFERENCE_CODEGEN_FREEBUFFERS_H
