//===- CheckHostSync.cpp - Reports host syncs -----------------------------===//

#include "Analysis/HostSync/HostSyncFlags.h"
#include "Analysis/HostSync/SyncSites.h"
#include "Dialect/Trace/Transforms/PassState.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "sonde/Analysis/HostSync.h"
#include "sonde/Dialect/Trace/Transforms/Passes.h"

namespace sonde::trace {
#define GEN_PASS_DEF_CHECKHOSTSYNCPASS
#include "sonde/Dialect/Trace/Transforms/Passes.h.inc"
} // namespace sonde::trace

using namespace mlir;
using namespace sonde;
using namespace sonde::trace;
using namespace sonde::rules;
using namespace sonde::host_sync;

static LogicalResult annotatePlacement(Operation *root,
                                       const HostSyncOptions &options) {
  Builder builder(root->getContext());
  FailureOr<RuleSet> rules = RuleSet::load(
      builder.getContext(), options.ruleFiles, options.targetCases);
  if (failed(rules))
    return failure();
  SyncAnalysis analysis(root, *rules, options);
  auto getAttr = [&](Value value) -> Attribute {
    Operation *op = value.getDefiningOp();
    bool isOnDevice = analysis.getPlacement().getOrigin(value) ||
                      (op && analysis.control.isDeviceCode(op));
    return builder.getStringAttr(
        stringifyPlacement(isOnDevice ? Placement::Device : Placement::Host));
  };
  StringRef name = TraceDialect::kInferredPlacementAttrName;
  root->walk([&](Operation *op) {
    if (op->getNumResults() != 0)
      op->setDiscardableAttr(name, builder.getArrayAttr(llvm::map_to_vector(
                                       op->getResults(), getAttr)));
    auto function = dyn_cast<FunctionOpInterface>(op);
    if (function && !function.isExternal())
      function.setAllArgAttrs(llvm::map_to_vector(
          llvm::seq(function.getNumArguments()), [&](unsigned i) {
            NamedAttrList attrs(function.getArgAttrs(i));
            attrs.set(name, getAttr(function.getArgument(i)));
            return attrs.getDictionary(builder.getContext());
          }));
  });
  return success();
}

namespace {
struct CheckHostSyncPass
    : trace::impl::CheckHostSyncPassBase<CheckHostSyncPass> {
  using Base::Base;
  void runOnOperation() override;
  LogicalResult report(const HostSyncOptions &options);

  PassState<HostSyncChecker> loadedChecker;
};
} // namespace

LogicalResult CheckHostSyncPass::report(const HostSyncOptions &options) {
  bool isNested = !isa<ModuleOp>(getOperation());
  if (!isNested)
    loadedChecker.clear();
  HostSyncChecker *checker = loadedChecker.get(
      [&] { return HostSyncChecker::create(&getContext(), options); });
  if (!checker)
    return failure();
  SyncCoverage coverage;
  FailureOr<std::vector<HostSync>> syncs =
      checker->check(getOperation(), coverage);
  if (failed(syncs))
    return failure();
  // Another function may need a waiver that this one does not.
  if (!isNested)
    for (const Waiver &waiver : checker->getStaleWaivers())
      emitStaleWaiver(&getContext(), waiver);

  llvm::erase_if(*syncs, [](const HostSync &sync) { return sync.waiver; });
  bool isError = level == SyncLevel::Error;
  auto severity =
      isError ? DiagnosticSeverity::Error : DiagnosticSeverity::Warning;
  for (const SyncCoverage::Gap &gap : coverage.gaps)
    emitCoverageGap(&getContext(), gap, severity);
  for (const HostSync &sync : *syncs) {
    InFlightDiagnostic diag =
        emitHostSync(&getContext(), sync, severity, notes);
    // As a note, the count has a line at which a test can expect it.
    if (notes && &sync == &syncs->back())
      diag.attachNote() << syncs->size() << " host sync"
                        << (syncs->size() == 1 ? "" : "s") << " found";
  }
  return failure(isError && !(syncs->empty() && coverage.gaps.empty()));
}

void CheckHostSyncPass::runOnOperation() {
  if (!showPlacement)
    markAllAnalysesPreserved();
  HostSyncOptions options{ruleFiles,    waiverFiles,   targetCases,
                          libraryPaths, moveCpuTraces, externalResults,
                          readSources,  sourceRoot};
  if ((showPlacement && failed(annotatePlacement(getOperation(), options))) ||
      (level != SyncLevel::Off && failed(report(options))))
    signalPassFailure();
}
