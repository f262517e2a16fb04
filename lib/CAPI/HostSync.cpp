//===- HostSync.cpp - C API for host syncs as data ------------------------===//

#include "sonde-c/HostSync.h"
#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "sonde/Analysis/HostSync.h"

using namespace mlir;
using namespace sonde;

DEFINE_C_API_PTR_METHODS(SondeHostSyncChecker, HostSyncChecker)
DEFINE_C_API_PTR_METHODS(SondeHostSync, const HostSync)

static std::vector<std::string> copyPaths(ArrayRef<MlirStringRef> paths) {
  std::vector<std::string> copies;
  for (MlirStringRef path : paths)
    copies.push_back(unwrap(path).str());
  return copies;
}

SondeHostSyncChecker sondeHostSyncCheckerCreate(
    MlirContext context, intptr_t numRuleFiles, const MlirStringRef *ruleFiles,
    intptr_t numWaiverFiles, const MlirStringRef *waiverFiles) {
  HostSyncOptions options;
  options.ruleFiles = copyPaths(ArrayRef(ruleFiles, numRuleFiles));
  options.waiverFiles = copyPaths(ArrayRef(waiverFiles, numWaiverFiles));
  FailureOr<HostSyncChecker> checker =
      HostSyncChecker::create(unwrap(context), options);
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

MlirStringRef sondeHostSyncGetOp(SondeHostSync sync) {
  return wrap(StringRef(unwrap(sync)->op));
}

MlirStringRef sondeHostSyncGetType(SondeHostSync sync) {
  return wrap(StringRef(unwrap(sync)->type));
}

MlirStringRef sondeHostSyncGetFile(SondeHostSync sync) {
  return wrap(StringRef(unwrap(sync)->frame.file));
}

unsigned sondeHostSyncGetLine(SondeHostSync sync) {
  return unwrap(sync)->frame.line;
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
