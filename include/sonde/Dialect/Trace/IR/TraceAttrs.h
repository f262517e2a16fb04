//===- TraceAttrs.h - Attributes of the trace dialect -----------*- C++ -*-===//

#ifndef SONDE_DIALECT_TRACE_IR_TRACEATTRS_H
#define SONDE_DIALECT_TRACE_IR_TRACEATTRS_H

#include "mlir/IR/BuiltinAttributes.h"

#include "sonde/Dialect/Trace/IR/TraceEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "sonde/Dialect/Trace/IR/TraceAttrs.h.inc"

#endif // SONDE_DIALECT_TRACE_IR_TRACEATTRS_H
