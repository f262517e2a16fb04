//===- HostSync.cpp - C API for host syncs as data ------------------------===//

#include "sonde-c/HostSync.h"
#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "sonde/Analysis/HostSync.h"

using namespace mlir;
using namespace sonde;

DEFINE_C_API_PTR_METHODS(SondeHostSyncChecker, HostSyncChecker)
DEFINE_C_API_PTR_METHODS(SondeHostSyncOptions, HostSyncOptions)
DEFINE_C_API_PTR_METHODS(SondeHostSync, const HostSync)

SondeHostSyncOptions sondeHostSyncOptionsCreate() {
  return wrap(new HostSyncOptions);
}

void sondeHostSyncOptionsDestroy(SondeHostSyncOptions options) {
  delete unwrap(options);
}

void sondeHostSyncOptionsAddRuleFile(SondeHostSyncOptions options,
                                     MlirStringRef path) {
  unwrap(options)->ruleFiles.emplace_back(unwrap(path));
}

void sondeHostSyncOptionsAddWaiverFile(SondeHostSyncOptions options,
                                       MlirStringRef path) {
  unwrap(options)->waiverFiles.emplace_back(unwrap(path));
}

void sondeHostSyncOptionsAddLibraryPath(SondeHostSyncOptions options,
                                        MlirStringRef part) {
  unwrap(options)->libraryPaths.emplace_back(unwrap(part));
}

SondeHostSyncChecker sondeHostSyncCheckerCreate(MlirContext context,
                                                SondeHostSyncOptions options) {
  FailureOr<HostSyncChecker> checker =
      HostSyncChecker::create(unwrap(context), *unwrap(options));
  return wrap(failed(checker) ? nullptr
                              : new HostSyncChecker(std::move(*checker)));
}

void sondeHostSyncCheckerDestroy(SondeHostSyncChecker checker) {
  delete unwrap(checker);
}

MlirLogicalResult sondeHostSyncCheckerRun(SondeHostSyncChecker checker,
                                          MlirOperation root,
                                          SondeHostSyncCallback callback,
                                          void *userData) {
  FailureOr<std::vector<HostSync>> syncs = unwrap(checker)->check(unwrap(root));
  if (failed(syncs))
    return mlirLogicalResultFailure();
  for (const HostSync &sync : *syncs)
    callback(wrap(&sync), userData);
  return mlirLogicalResultSuccess();
}

MlirStringRef sondeHostSyncGetKind(SondeHostSync sync) {
  return wrap(stringifySyncKind(unwrap(sync)->kind));
}

MlirStringRef sondeHostSyncGetOpName(SondeHostSync sync) {
  return wrap(StringRef(unwrap(sync)->op));
}

MlirStringRef sondeHostSyncGetTypeName(SondeHostSync sync) {
  return wrap(StringRef(unwrap(sync)->type));
}

MlirLocation sondeHostSyncGetLocation(SondeHostSync sync, MlirContext context) {
  return wrap(unwrap(sync)->frame.getLoc(unwrap(context)));
}

bool sondeHostSyncIsInLoop(SondeHostSync sync) {
  return unwrap(sync)->loop.has_value();
}

MlirStringRef sondeHostSyncGetHint(SondeHostSync sync) {
  return wrap(StringRef(unwrap(sync)->hint));
}

MlirStringRef sondeHostSyncGetWaiver(SondeHostSync sync) {
  const std::optional<std::string> &waiver = unwrap(sync)->waiver;
  return wrap(waiver ? StringRef(*waiver) : StringRef(""));
}
