//===- Statements.h - Tells a trace from lowered code -----------*- C++ -*-===//

#ifndef SONDE_DIALECT_TRACE_IR_STATEMENTS_H
#define SONDE_DIALECT_TRACE_IR_STATEMENTS_H

#include "Support/Walks.h"
#include "sonde/Dialect/Trace/IR/TraceOps.h"

namespace sonde::trace {

/// Returns true if `root` holds an op of the trace dialect that is not a probe.
inline bool holdsStatements(mlir::Operation *root) {
  return containsOp(root, [](mlir::Operation *op) {
    return llvm::isa_and_nonnull<TraceDialect>(op->getDialect()) &&
           !llvm::isa<DebugOp>(op);
  });
}

} // namespace sonde::trace

#endif // SONDE_DIALECT_TRACE_IR_STATEMENTS_H
