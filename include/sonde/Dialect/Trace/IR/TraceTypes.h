//===- TraceTypes.h - Types of the trace dialect ----------------*- C++ -*-===//

#ifndef SONDE_DIALECT_TRACE_IR_TRACETYPES_H
#define SONDE_DIALECT_TRACE_IR_TRACETYPES_H

#include "mlir/IR/Types.h"

#define GET_TYPEDEF_CLASSES
#include "sonde/Dialect/Trace/IR/TraceTypes.h.inc"

#endif // SONDE_DIALECT_TRACE_IR_TRACETYPES_H
