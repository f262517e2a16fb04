//===- ProbeIdentity.h - What tells an op from others -----------*- C++ -*-===//

#ifndef SONDE_ANALYSIS_PLAN_PROBEIDENTITY_H
#define SONDE_ANALYSIS_PLAN_PROBEIDENTITY_H

#include "Analysis/Plan/Plan.h"
#include "sonde/Dialect/Trace/IR/TraceOps.h"

namespace sonde::plan {

/// Sets the signature of `info`, and the prims of its outputs.
void describeIdentity(trace::DebugOp probe, ProbeInfo &info);

} // namespace sonde::plan

#endif // SONDE_ANALYSIS_PLAN_PROBEIDENTITY_H
