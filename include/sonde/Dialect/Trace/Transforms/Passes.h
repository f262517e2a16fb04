//===- Passes.h - Passes of the trace dialect -------------------*- C++ -*-===//

#ifndef SONDE_DIALECT_TRACE_TRANSFORMS_PASSES_H
#define SONDE_DIALECT_TRACE_TRANSFORMS_PASSES_H

#include "mlir/Pass/Pass.h"
#include "sonde/Analysis/HostSyncOptions.h"

namespace sonde::trace {

/// The loops that get probes around them, and none inside.
enum class WholeLoops : uint8_t { None, All, Scalar, Parallel };

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "sonde/Dialect/Trace/Transforms/Passes.h.inc"

} // namespace sonde::trace

#endif // SONDE_DIALECT_TRACE_TRANSFORMS_PASSES_H
