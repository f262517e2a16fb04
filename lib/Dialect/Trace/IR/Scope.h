//===- Scope.h - Where in a model an op runs --------------------*- C++ -*-===//
//
// An op with a scope is located at
//
//   fused<{trace.backward, trace.module = "blocks.7"}>[INNER]
//
// For an op of a backward pass, the frames of INNER are those of its forward
// op.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_DIALECT_TRACE_IR_SCOPE_H
#define SONDE_DIALECT_TRACE_IR_SCOPE_H

#include "mlir/IR/Location.h"

namespace sonde::trace {

struct ScopeLoc {
  /// Takes any location. One that `get` did not make has a blank scope.
  static ScopeLoc lookup(mlir::Location loc);

  mlir::Location get() const;

  mlir::Location inner;
  /// The path of the model's module, such as `blocks.7.norm`, or null.
  mlir::StringAttr module = {};
  bool isBackward = false;
};

} // namespace sonde::trace

#endif // SONDE_DIALECT_TRACE_IR_SCOPE_H
