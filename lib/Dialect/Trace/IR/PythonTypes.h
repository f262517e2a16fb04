//===- PythonTypes.h - Types as a trace sees them ---------------*- C++ -*-===//

#ifndef SONDE_DIALECT_TRACE_IR_PYTHONTYPES_H
#define SONDE_DIALECT_TRACE_IR_PYTHONTYPES_H

#include "mlir/IR/Value.h"
#include "sonde/Dialect/Trace/IR/TraceAttrs.h"

namespace sonde::trace {

/// Returns the element type that Thunder abbreviates as `name`, or null.
mlir::Type lookupDType(mlir::MLIRContext *context, llvm::StringRef name);

/// Returns `type` in Thunder's notation, such as `cpu f32[3]`, `Collection` or
/// `int ?`. What the notation lacks is in MLIR's.
std::string describeType(mlir::Type type);

/// Like `describeType`, but with all that the variable adds to it.
std::string describeVariable(VariableAttr variable, mlir::Type type);

/// Like `describeVariable`, but also gives the value of a constant number.
std::string describeValue(mlir::Value value);

/// Returns false if no value can have both types. `!trace.any`, a dynamic size
/// and a missing device agree with everything.
bool typesAgree(mlir::Type lhs, mlir::Type rhs);

} // namespace sonde::trace

#endif // SONDE_DIALECT_TRACE_IR_PYTHONTYPES_H
