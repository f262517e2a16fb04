//===- WholeLoops.h - Loops that are probed from outside --------*- C++ -*-===//

#ifndef SONDE_DIALECT_TRACE_TRANSFORMS_WHOLELOOPS_H
#define SONDE_DIALECT_TRACE_TRANSFORMS_WHOLELOOPS_H

#include "sonde/Dialect/Trace/Transforms/Passes.h"

namespace sonde::trace {

/// Returns true if `op` is a loop of the kind that `which` names.
bool isWholeLoop(mlir::Operation *op, WholeLoops which);

/// Returns the buffers and tensors that `loop` uses but has no operand for.
llvm::SmallVector<mlir::Value> findCapturedArrays(mlir::Operation *loop);

} // namespace sonde::trace

#endif // SONDE_DIALECT_TRACE_TRANSFORMS_WHOLELOOPS_H
