//===- Statements.h - Tells a trace from lowered code -----------*- C++ -*-===//

#ifndef SONDE_CONVERSION_COMMON_STATEMENTS_H
#define SONDE_CONVERSION_COMMON_STATEMENTS_H

#include "Support/Walks.h"
#include "sonde/Dialect/Trace/IR/TraceOps.h"

namespace sonde {

/// Returns true if `root` holds an op of the trace dialect that is not a probe.
inline bool holdsStatements(mlir::Operation *root) {
  return containsOp(root, [](mlir::Operation *op) {
    return llvm::isa_and_nonnull<trace::TraceDialect>(op->getDialect()) &&
           !llvm::isa<trace::DebugOp>(op);
  });
}

} // namespace sonde

#endif // SONDE_CONVERSION_COMMON_STATEMENTS_H
