//===- SyncSites.h - The ops at which the host waits ------------*- C++ -*-===//

#ifndef SONDE_ANALYSIS_HOSTSYNC_SYNCSITES_H
#define SONDE_ANALYSIS_HOSTSYNC_SYNCSITES_H

#include "Analysis/HostSync/Placement.h"

namespace sonde::host_sync {

struct SyncSite {
  mlir::Operation *op;
  trace::SyncKind kind;
  /// The value that is waited for or copied, if there is one.
  mlir::Value value;
  /// The rule's own hint, if it has one.
  llvm::StringRef hint;
};

/// Solves placement for one program, and finds its syncs from that. It is valid
/// until the program changes.
class SyncAnalysis {
public:
  SyncAnalysis(mlir::Operation *root, const rules::RuleSet &ruleSet,
               const HostSyncOptions &options);

  /// Returns the syncs in program order. A call that is one hides those in its
  /// decomposition, which are the same sync.
  llvm::SmallVector<SyncSite> findSites();
  /// Returns the first of `values` that `op` finds on the device, or null.
  mlir::Value findOnDevice(mlir::Operation *op, mlir::ValueRange values);

  rules::RuleMatcher rules;
  flow::ValueFlow flow;
  flow::ControlContext control;
  const PlacementAnalysis &getPlacement() const { return *placement; }

private:
  std::optional<SyncSite> getSite(mlir::Operation *op);

  mlir::Operation *root;
  mlir::DataFlowSolver sequenceSolver, placementSolver;
  const PlacementAnalysis *placement = nullptr;
};

} // namespace sonde::host_sync

#endif // SONDE_ANALYSIS_HOSTSYNC_SYNCSITES_H
