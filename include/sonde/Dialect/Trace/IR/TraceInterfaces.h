//===- TraceInterfaces.h - Interfaces for other dialects --------*- C++ -*-===//

#ifndef SONDE_DIALECT_TRACE_IR_TRACEINTERFACES_H
#define SONDE_DIALECT_TRACE_IR_TRACEINTERFACES_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/OpDefinition.h"

#include "sonde/Dialect/Trace/IR/TraceInterfaceEnums.h.inc"

#include "sonde/Dialect/Trace/IR/TraceInterfaces.h.inc"
#include "sonde/Dialect/Trace/IR/TraceTypeInterfaces.h.inc"

#endif // SONDE_DIALECT_TRACE_IR_TRACEINTERFACES_H
