//===- LowerDebug.h - The two things a probe can become ---------*- C++ -*-===//

#ifndef SONDE_CONVERSION_LOWERDEBUG_LOWERDEBUG_H
#define SONDE_CONVERSION_LOWERDEBUG_LOWERDEBUG_H

#include "Analysis/Probes.h"
#include "Analysis/SyncSites.h"
#include "Record/ProbeTable.h"
#include "mlir/IR/BuiltinOps.h"

namespace sonde {

/// The probes of one module, with what the analysis said of them.
struct ModuleProbes {
  mlir::ModuleOp module;
  std::vector<NamedProbe> probes;
  std::vector<record::ProbeEntry> entries;
  /// Their operands that are buffers on a device.
  llvm::DenseSet<mlir::Value> deviceBuffers;
};

/// Checks that `probe` is where a call to the host's runtime can stand.
mlir::LogicalResult checkCanCall(NamedProbe &probe, ControlContext &control);

/// Returns true if a call can stand at `probe`, with the data of all its
/// values.
bool canPassToCall(trace::DebugOp probe, ControlContext &control);

void lowerToCalls(ModuleProbes &probes);

/// Returns the manifest, or nothing if no probe could be kept.
std::optional<std::string> lowerToResults(ModuleProbes &probes,
                                          RuleMatcher &rules);

/// Warns that a value reaches the probe as a type alone.
void warnOfNoData(NamedProbe &probe, size_t value, llvm::StringRef reason);

} // namespace sonde

#endif // SONDE_CONVERSION_LOWERDEBUG_LOWERDEBUG_H
