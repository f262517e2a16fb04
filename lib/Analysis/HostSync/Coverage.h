//===- Coverage.h - What a check could not judge ----------------*- C++ -*-===//

#ifndef SONDE_ANALYSIS_HOSTSYNC_COVERAGE_H
#define SONDE_ANALYSIS_HOSTSYNC_COVERAGE_H

#include "Analysis/HostSync/SyncSites.h"
#include "sonde/Analysis/HostSync.h"

namespace sonde::host_sync {

SyncCoverage measureCoverage(mlir::Operation *root, SyncAnalysis &analysis,
                             llvm::ArrayRef<std::string> libraryPaths);

} // namespace sonde::host_sync

#endif // SONDE_ANALYSIS_HOSTSYNC_COVERAGE_H
