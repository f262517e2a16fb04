//===- Doubts.h - The ops that may or may not wait --------------*- C++ -*-===//

#ifndef SONDE_ANALYSIS_HOSTSYNC_DOUBTS_H
#define SONDE_ANALYSIS_HOSTSYNC_DOUBTS_H

#include "Analysis/HostSync/SyncSites.h"

namespace sonde::host_sync {

/// An op of a known dialect that the program's text does not suffice to judge.
struct Doubt {
  /// The sync that it might be.
  SyncSite site;
  /// Why, and what would settle it.
  std::string reason;
};

/// `sites` are the syncs in `root`.
std::vector<Doubt> findDoubts(mlir::Operation *root, SyncAnalysis &analysis,
                              llvm::ArrayRef<SyncSite> sites);

} // namespace sonde::host_sync

#endif // SONDE_ANALYSIS_HOSTSYNC_DOUBTS_H
