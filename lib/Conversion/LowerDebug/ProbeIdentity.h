//===- ProbeIdentity.h - What tells an op from others -----------*- C++ -*-===//

#ifndef SONDE_CONVERSION_LOWERDEBUG_PROBEIDENTITY_H
#define SONDE_CONVERSION_LOWERDEBUG_PROBEIDENTITY_H

#include "Record/Run.h"
#include "sonde/Dialect/Trace/IR/TraceOps.h"

namespace sonde {

/// Sets the signature of `info`, and the prims of its outputs.
void describeIdentity(trace::DebugOp probe, record::ProbeInfo &info);

} // namespace sonde

#endif // SONDE_CONVERSION_LOWERDEBUG_PROBEIDENTITY_H
