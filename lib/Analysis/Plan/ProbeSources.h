//===- ProbeSources.h - Where probed values come from -----------*- C++ -*-===//

#ifndef SONDE_ANALYSIS_PLAN_PROBESOURCES_H
#define SONDE_ANALYSIS_PLAN_PROBESOURCES_H

#include "Analysis/Flow/ValueFlow.h"
#include "Analysis/Plan/Plan.h"
#include "Analysis/Plan/Probes.h"

namespace sonde::plan {

/// Sets the sources, the makers and the input of each value of `entries`, which
/// describe `probes`. It looks through copies, control flow, buffers and
/// unprobed ops.
void linkSources(llvm::ArrayRef<NamedProbe> probes, const flow::ValueFlow &flow,
                 std::vector<ProbeInfo> &entries);

} // namespace sonde::plan

#endif // SONDE_ANALYSIS_PLAN_PROBESOURCES_H
