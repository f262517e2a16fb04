//===- Leftovers.h - What passes leave in a program -------------*- C++ -*-===//

#ifndef SONDE_REFERENCE_EXECUTION_LEFTOVERS_H
#define SONDE_REFERENCE_EXECUTION_LEFTOVERS_H

#include "mlir/IR/BuiltinOps.h"

namespace sonde::execution {

/// Erases the ops of the transform dialect, and the modules that held them.
void eraseSchedules(mlir::ModuleOp module);

/// Bufferization refuses a `to_tensor` whose buffer others may use. Gives each
/// such op a copy of its own.
void copySharedBuffers(mlir::ModuleOp module);

} // namespace sonde::execution

#endif // SONDE_REFERENCE_EXECUTION_LEFTOVERS_H
