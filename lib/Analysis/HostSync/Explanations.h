//===- Explanations.h - Says why each sync happens --------------*- C++ -*-===//

#ifndef SONDE_ANALYSIS_HOSTSYNC_EXPLANATIONS_H
#define SONDE_ANALYSIS_HOSTSYNC_EXPLANATIONS_H

#include "Analysis/HostSync/SyncSites.h"
#include "sonde/Analysis/HostSync.h"

namespace sonde::host_sync {

/// Returns one sync for each site, with its frames, its causes and a hint.
std::vector<HostSync> explainSyncs(llvm::ArrayRef<SyncSite> sites,
                                   SyncAnalysis &analysis,
                                   llvm::ArrayRef<std::string> libraryPaths);

} // namespace sonde::host_sync

#endif // SONDE_ANALYSIS_HOSTSYNC_EXPLANATIONS_H
