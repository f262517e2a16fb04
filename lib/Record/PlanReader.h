//===- PlanReader.h - Reads what the passes say of the probes ---*- C++ -*-===//

#ifndef SONDE_RECORD_PLANREADER_H
#define SONDE_RECORD_PLANREADER_H

#include "Conversion/DebugToCalls/Abi.h"
#include "Conversion/LowerDebug/Table.h"
#include "Record/Status.h"

namespace sonde::record {

struct Plan {
  std::vector<plan::ProbeInfo> probes;
  /// For a program that calls the runtime, one for each value of each probe.
  std::vector<std::vector<debug_to_calls::ValueLayout>> layouts;
};

/// Reads the plan that a program hands to the runtime with each hit.
Plan decodeCompiledPlan(const char *text);

/// Reads the file of `trace-export-plan`. No error names the file.
Status parsePlan(std::string_view text, Plan &plan);

/// A table's manifest, of any version.
struct StoredManifest : table::Manifest {
  /// The name of each column that its table has.
  std::vector<std::string> columns;
};

Status parseManifest(std::string_view text, StoredManifest &manifest);

} // namespace sonde::record

#endif // SONDE_RECORD_PLANREADER_H
