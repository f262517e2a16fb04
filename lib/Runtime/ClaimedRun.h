//===- ClaimedRun.h - Starts a run for Sonde's own tools --------*- C++ -*-===//

#ifndef SONDE_RUNTIME_CLAIMEDRUN_H
#define SONDE_RUNTIME_CLAIMEDRUN_H

#include "sonde/Runtime/Runtime.h"

/// `sondeStartRun` for a caller that has a `FolderClaim` on the folder, as it
/// adds to the run once that is finished.
extern "C" SONDE_API const char *sonde_start_claimed_run_v1(const char *folder,
                                                            unsigned launch);

#endif // SONDE_RUNTIME_CLAIMEDRUN_H
