//===- TraceOps.h - Ops of the trace dialect --------------------*- C++ -*-===//

#ifndef SONDE_DIALECT_TRACE_IR_TRACEOPS_H
#define SONDE_DIALECT_TRACE_IR_TRACEOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "sonde/Dialect/Trace/IR/ProbeName.h"
#include "sonde/Dialect/Trace/IR/TraceAttrs.h"
#include "sonde/Dialect/Trace/IR/TraceDialect.h"
#include "sonde/Dialect/Trace/IR/TraceTypes.h"

namespace sonde::trace {

/// What probes write to. Writing keeps them alive and in order, and a resource
/// of their own says that they leave the program's memory alone.
struct TraceResource : mlir::SideEffects::Resource::Base<TraceResource> {
  llvm::StringRef getName() final { return "trace"; }
};

} // namespace sonde::trace

#define GET_OP_CLASSES
#include "sonde/Dialect/Trace/IR/TraceOps.h.inc"

#endif // SONDE_DIALECT_TRACE_IR_TRACEOPS_H
