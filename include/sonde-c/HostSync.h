//===- HostSync.h - C API for host syncs as data ------------------*- C -*-===//

#ifndef SONDE_C_HOSTSYNC_H
#define SONDE_C_HOSTSYNC_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Holds rules and waivers, and checks any number of programs under them.
typedef struct SondeHostSyncChecker {
  void *ptr;
} SondeHostSyncChecker;

/// One place where the host waits. It, and the text that it gives, are valid
/// until the callback that received it returns.
typedef struct SondeHostSync {
  const void *ptr;
} SondeHostSync;

typedef void (*SondeHostSyncCallback)(SondeHostSync sync, void *userData);

/// How to check. It starts with the defaults of `trace-check-host-sync`.
typedef struct SondeHostSyncOptions {
  void *ptr;
} SondeHostSyncOptions;

MLIR_CAPI_EXPORTED SondeHostSyncOptions sondeHostSyncOptionsCreate(void);
MLIR_CAPI_EXPORTED void
sondeHostSyncOptionsDestroy(SondeHostSyncOptions options);

MLIR_CAPI_EXPORTED void
sondeHostSyncOptionsAddRuleFile(SondeHostSyncOptions options,
                                MlirStringRef path);
MLIR_CAPI_EXPORTED void
sondeHostSyncOptionsAddWaiverFile(SondeHostSyncOptions options,
                                  MlirStringRef path);
/// Adds a part of a path that marks a frame as a library's.
MLIR_CAPI_EXPORTED void
sondeHostSyncOptionsAddLibraryPath(SondeHostSyncOptions options,
                                   MlirStringRef part);

/// Copies `options`. Returns null after emitting an error if a file is wrong.
MLIR_CAPI_EXPORTED SondeHostSyncChecker
sondeHostSyncCheckerCreate(MlirContext context, SondeHostSyncOptions options);

static inline bool sondeHostSyncCheckerIsNull(SondeHostSyncChecker checker) {
  return !checker.ptr;
}

MLIR_CAPI_EXPORTED void
sondeHostSyncCheckerDestroy(SondeHostSyncChecker checker);

/// Calls `callback` for each sync in `root` in program order, waived ones too.
/// Fails if a waiver gives no reason.
MLIR_CAPI_EXPORTED MlirLogicalResult
sondeHostSyncCheckerRun(SondeHostSyncChecker checker, MlirOperation root,
                        SondeHostSyncCallback callback, void *userData);

/// Such as `scalar-read`.
MLIR_CAPI_EXPORTED MlirStringRef sondeHostSyncGetKind(SondeHostSync sync);
/// The op's name, or a symbol's callee.
MLIR_CAPI_EXPORTED MlirStringRef sondeHostSyncGetOpName(SondeHostSync sync);
/// The type of the value that is waited for; empty if there is no one value.
MLIR_CAPI_EXPORTED MlirStringRef sondeHostSyncGetTypeName(SondeHostSync sync);
/// The innermost frame in the user's code, as a file location or an unknown
/// one.
MLIR_CAPI_EXPORTED MlirLocation sondeHostSyncGetLocation(SondeHostSync sync,
                                                         MlirContext context);
MLIR_CAPI_EXPORTED bool sondeHostSyncIsInLoop(SondeHostSync sync);
/// How to remove the sync, in one line.
MLIR_CAPI_EXPORTED MlirStringRef sondeHostSyncGetHint(SondeHostSync sync);
/// The reason why the sync is waived; empty if it is not.
MLIR_CAPI_EXPORTED MlirStringRef sondeHostSyncGetWaiver(SondeHostSync sync);

#ifdef __cplusplus
}
#endif

#endif // SONDE_C_HOSTSYNC_H
