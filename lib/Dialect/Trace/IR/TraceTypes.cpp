//===- TraceTypes.cpp - Types of the trace dialect ------------------------===//

#include "sonde/Dialect/Trace/IR/TraceTypes.h"
#include "mlir/IR/DialectImplementation.h"
#include "sonde/Dialect/Trace/IR/TraceDialect.h"
#include "llvm/ADT/TypeSwitch.h"

#define GET_TYPEDEF_CLASSES
#include "sonde/Dialect/Trace/IR/TraceTypes.cpp.inc"

void sonde::trace::TraceDialect::registerTypes() {
  addTypes<
#define GET_TYPEDEF_LIST
#include "sonde/Dialect/Trace/IR/TraceTypes.cpp.inc"
      >();
}
