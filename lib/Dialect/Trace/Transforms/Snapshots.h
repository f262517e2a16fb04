//===- Snapshots.h - Copies that keep ops in place --------------*- C++ -*-===//
//
// A post probe reads its op's operands after the op has run. If the op would
// update one in place, bufferization moves the op to a new buffer instead. Some
// ops cannot be moved: a loop has to yield the buffer that it was given, and an
// unranked tensor cannot be copied. There the probe reads the operand ahead of
// the op, which then stays as it would be without probes.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_DIALECT_TRACE_TRANSFORMS_SNAPSHOTS_H
#define SONDE_DIALECT_TRACE_TRANSFORMS_SNAPSHOTS_H

#include "sonde/Dialect/Trace/IR/TraceOps.h"

namespace sonde::trace {

/// Returns true if `operand` of a probe is a tensor that the probed op may have
/// to overwrite.
bool needsSnapshot(mlir::OpOperand &operand);

/// Returns a copy of `tensor`, made right where it is defined, and leaves the
/// builder after that. An unranked tensor has to stand for its own copy.
mlir::Value createSnapshot(mlir::OpBuilder &builder, mlir::Value tensor);

} // namespace sonde::trace

#endif // SONDE_DIALECT_TRACE_TRANSFORMS_SNAPSHOTS_H
