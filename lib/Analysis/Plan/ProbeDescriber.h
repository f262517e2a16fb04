//===- ProbeDescriber.h - What the runtime is told of probes ----*- C++ -*-===//

#ifndef SONDE_ANALYSIS_PLAN_PROBEDESCRIBER_H
#define SONDE_ANALYSIS_PLAN_PROBEDESCRIBER_H

#include "Analysis/Plan/Plan.h"
#include "Analysis/Plan/Probes.h"

namespace sonde::plan {

/// Describes each probe by itself, with no links to others.
std::vector<ProbeInfo> describeProbes(llvm::ArrayRef<NamedProbe> probes,
                                      llvm::ArrayRef<std::string> libraryPaths);

} // namespace sonde::plan

#endif // SONDE_ANALYSIS_PLAN_PROBEDESCRIBER_H
