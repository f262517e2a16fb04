//===- Locations.h - Locations of imported statements -----------*- C++ -*-===//
//
// A statement that came from the user's program is located at
//
//   fused<{trace.source = "y = x + 1"}>["model.py":4:1, "trace.py":15:3]
//
// and any other at its line in the trace. Only builtin attributes take part,
// so tools without the dialect still read the IR once it is lowered.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_DIALECT_TRACE_IR_LOCATIONS_H
#define SONDE_DIALECT_TRACE_IR_LOCATIONS_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Location.h"

namespace sonde::trace {

struct StatementLoc {
  /// Returns the parts of a location that `get` made, or that wraps one.
  static std::optional<StatementLoc> lookup(mlir::Location loc);

  mlir::Location get() const;

  /// The line of the user's program, and its text.
  mlir::FileLineColLoc source;
  mlir::StringAttr text;
  /// The line of the trace.
  mlir::Location inTrace;
};

} // namespace sonde::trace

#endif // SONDE_DIALECT_TRACE_IR_LOCATIONS_H
