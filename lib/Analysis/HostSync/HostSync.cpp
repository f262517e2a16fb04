//===- HostSync.cpp - Finds where the host waits for the device -----------===//

#include "sonde/Analysis/HostSync.h"
#include "Analysis/HostSync/Coverage.h"
#include "Analysis/HostSync/Explanations.h"
#include "Analysis/HostSync/Waivers.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::rules;
using namespace sonde::host_sync;

struct HostSyncChecker::Impl {
  HostSyncOptions options;
  RuleSet rules;
  Waivers waivers;
};

HostSyncChecker::HostSyncChecker(std::unique_ptr<Impl> impl)
    : impl(std::move(impl)) {}
HostSyncChecker::HostSyncChecker(HostSyncChecker &&) noexcept = default;
HostSyncChecker::~HostSyncChecker() = default;

FailureOr<HostSyncChecker>
HostSyncChecker::create(MLIRContext *context, const HostSyncOptions &options) {
  FailureOr<RuleSet> rules =
      RuleSet::load(context, options.ruleFiles, options.targetCases);
  FailureOr<Waivers> waivers = Waivers::load(context, options);
  if (failed(rules) || failed(waivers))
    return failure();
  return HostSyncChecker(std::make_unique<Impl>(
      Impl{options, std::move(*rules), std::move(*waivers)}));
}

FailureOr<std::vector<HostSync>> HostSyncChecker::check(Operation *root) {
  SyncCoverage ignored;
  return check(root, ignored);
}

FailureOr<std::vector<HostSync>>
HostSyncChecker::check(Operation *root, SyncCoverage &coverage) {
  if (failed(impl->waivers.addProgram(root)))
    return failure();
  SyncAnalysis analysis(root, impl->rules, impl->options);
  coverage.add(measureCoverage(root, analysis, impl->options.libraryPaths));
  SmallVector<SyncSite> sites = analysis.findSites();
  std::vector<HostSync> syncs =
      explainSyncs(sites, analysis, impl->options.libraryPaths);
  for (auto [sync, site] : llvm::zip_equal(syncs, sites))
    sync.waiver = impl->waivers.waive(sync, site.op);
  return syncs;
}

std::vector<Waiver> HostSyncChecker::getStaleWaivers() const {
  return impl->waivers.getStale();
}
