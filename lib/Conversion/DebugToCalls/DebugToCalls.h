//===- DebugToCalls.h - Turns probes into calls of the runtime --*- C++ -*-===//

#ifndef SONDE_CONVERSION_DEBUGTOCALLS_DEBUGTOCALLS_H
#define SONDE_CONVERSION_DEBUGTOCALLS_DEBUGTOCALLS_H

#include "Analysis/Flow/ControlContext.h"
#include "Conversion/LowerDebug/ModuleProbes.h"

namespace sonde::debug_to_calls {

/// Checks that `probe` is where a call to the host's runtime can stand.
mlir::LogicalResult checkCanCall(plan::NamedProbe &probe,
                                 flow::ControlContext &control);

/// Returns true if a call of the runtime can stand where `probe` does.
bool canCall(trace::DebugOp probe, flow::ControlContext &control);

void lowerToCalls(lower_debug::ModuleProbes &probes);

} // namespace sonde::debug_to_calls

#endif // SONDE_CONVERSION_DEBUGTOCALLS_DEBUGTOCALLS_H
