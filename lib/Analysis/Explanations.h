//===- Explanations.h - Says why each sync happens --------------*- C++ -*-===//

#ifndef SONDE_ANALYSIS_EXPLANATIONS_H
#define SONDE_ANALYSIS_EXPLANATIONS_H

#include "Analysis/SyncSites.h"
#include "sonde/Analysis/HostSync.h"

namespace sonde {

/// Returns one sync for each site, with its frames, its causes and a hint.
std::vector<HostSync> explainSyncs(llvm::ArrayRef<SyncSite> sites,
                                   SyncAnalysis &analysis,
                                   llvm::ArrayRef<std::string> libraryPaths);

} // namespace sonde

#endif // SONDE_ANALYSIS_EXPLANATIONS_H
