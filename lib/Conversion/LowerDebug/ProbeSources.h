//===- ProbeSources.h - Where probed values come from -----------*- C++ -*-===//

#ifndef SONDE_CONVERSION_LOWERDEBUG_PROBESOURCES_H
#define SONDE_CONVERSION_LOWERDEBUG_PROBESOURCES_H

#include "Analysis/Probes.h"
#include "Analysis/ValueFlow.h"
#include "Record/ProbeTable.h"

namespace sonde {

/// Sets the sources, the makers and the input of each value of `entries`, which
/// describe `probes`. It looks through copies, control flow, buffers and
/// unprobed ops.
void linkSources(llvm::ArrayRef<NamedProbe> probes, const ValueFlow &flow,
                 std::vector<record::ProbeEntry> &entries);

} // namespace sonde

#endif // SONDE_CONVERSION_LOWERDEBUG_PROBESOURCES_H
