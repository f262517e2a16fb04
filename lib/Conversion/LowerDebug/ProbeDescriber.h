//===- ProbeDescriber.h - What the runtime is told of probes ----*- C++ -*-===//

#ifndef SONDE_CONVERSION_LOWERDEBUG_PROBEDESCRIBER_H
#define SONDE_CONVERSION_LOWERDEBUG_PROBEDESCRIBER_H

#include "Analysis/Probes.h"
#include "Record/ProbeTable.h"

namespace sonde {

/// Returns the table entry of each probe, with no layouts.
std::vector<record::ProbeEntry>
describeProbes(llvm::ArrayRef<NamedProbe> probes,
               llvm::ArrayRef<std::string> libraryPaths);

} // namespace sonde

#endif // SONDE_CONVERSION_LOWERDEBUG_PROBEDESCRIBER_H
