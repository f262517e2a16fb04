//===- CheckHostSync.cpp - Reports host syncs -----------------------------===//

#include "mlir/IR/BuiltinOps.h"
#include "sonde/Analysis/HostSync.h"
#include "sonde/Dialect/Trace/Transforms/Passes.h"

namespace sonde::trace {
#define GEN_PASS_DEF_CHECKHOSTSYNCPASS
#include "sonde/Dialect/Trace/Transforms/Passes.h.inc"
} // namespace sonde::trace

using namespace mlir;
using namespace sonde;
using namespace sonde::trace;

namespace {
struct CheckHostSyncPass
    : trace::impl::CheckHostSyncPassBase<CheckHostSyncPass> {
  using Base::Base;
  void runOnOperation() override;
  LogicalResult report(HostSyncChecker &checker);
};
} // namespace

LogicalResult CheckHostSyncPass::report(HostSyncChecker &checker) {
  FailureOr<std::vector<HostSync>> syncs = checker.check(getOperation());
  if (failed(syncs))
    return failure();
  for (const Waiver &waiver : checker.getStaleWaivers())
    emitStaleWaiver(&getContext(), waiver);

  llvm::erase_if(*syncs, [](const HostSync &sync) { return sync.waiver; });
  bool isError = level == SyncLevel::Error;
  for (const HostSync &sync : *syncs) {
    InFlightDiagnostic diag = emitHostSync(
        &getContext(), sync,
        isError ? DiagnosticSeverity::Error : DiagnosticSeverity::Warning,
        notes);
    // As a note, the count has a line at which a test can expect it.
    if (notes && &sync == &syncs->back())
      diag.attachNote() << syncs->size() << " host sync"
                        << (syncs->size() == 1 ? "" : "s") << " found";
  }
  return failure(isError && !syncs->empty());
}

void CheckHostSyncPass::runOnOperation() {
  if (!showPlacement)
    markAllAnalysesPreserved();
  if (level == SyncLevel::Off && !showPlacement)
    return;

  FailureOr<HostSyncChecker> checker = HostSyncChecker::create(
      &getContext(), {ruleFiles, waiverFiles, targetCases, libraryPaths,
                      moveCpuTraces, externalResults});
  if (failed(checker))
    return signalPassFailure();
  if (showPlacement)
    checker->showPlacement(getOperation());
  if (level != SyncLevel::Off && failed(report(*checker)))
    signalPassFailure();
}
