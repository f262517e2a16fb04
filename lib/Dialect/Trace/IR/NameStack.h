//===- NameStack.h - The scope in JAX's names of ops ------------*- C++ -*-===//
//
// JAX names an op by the transformations and scopes around it, as in
//
//   jit(step)/transpose(jvp(Model))/while/body/Dense_0/dot_general
//
// In a function, the name goes on from that of the call.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_DIALECT_TRACE_IR_NAMESTACK_H
#define SONDE_DIALECT_TRACE_IR_NAMESTACK_H

#include "Dialect/Trace/IR/Scope.h"

namespace sonde::trace {

/// Returns a blank scope unless JAX has made `loc`.
ScopeLoc readNameStack(mlir::Location loc);

} // namespace sonde::trace

#endif // SONDE_DIALECT_TRACE_IR_NAMESTACK_H
