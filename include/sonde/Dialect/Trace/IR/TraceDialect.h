//===- TraceDialect.h - The trace dialect -----------------------*- C++ -*-===//

#ifndef SONDE_DIALECT_TRACE_IR_TRACEDIALECT_H
#define SONDE_DIALECT_TRACE_IR_TRACEDIALECT_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/Operation.h"

#include "sonde/Dialect/Trace/IR/TraceDialect.h.inc"

#endif // SONDE_DIALECT_TRACE_IR_TRACEDIALECT_H
