//===- HostSync.cpp - Finds where the host waits for the device -----------===//

#include "sonde/Analysis/HostSync.h"
#include "Analysis/HostSync/Coverage.h"
#include "Analysis/HostSync/Doubts.h"
#include "Analysis/HostSync/Explanations.h"
#include "Analysis/HostSync/Waivers.h"
#include <map>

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

/// A recording holds a call again when its operands are of other types, and
/// with a count of 0 when only a check around this one saw it.
static std::vector<HostSync> mergeRepeats(std::vector<HostSync> syncs) {
  std::vector<HostSync> merged;
  std::map<std::string, size_t> positions;
  for (HostSync &sync : syncs) {
    if (!sync.run) {
      merged.push_back(std::move(sync));
      continue;
    }
    if (sync.run->count == 0)
      continue;
    std::string key;
    llvm::raw_string_ostream os(key);
    os << stringifySyncKind(sync.kind) << '\0' << sync.op << '\0' << sync.call
       << '\0' << sync.waiver.value_or("");
    for (const Frame &frame : sync.frames)
      os << '\0' << frame.file << ':' << frame.line << ':' << frame.column;
    auto [entry, isNew] = positions.try_emplace(key, merged.size());
    if (isNew) {
      merged.push_back(std::move(sync));
    } else if (std::optional<HostSync::Run> &first =
                   merged[entry->second].run) {
      first->count += sync.run->count;
      first->isAssumed |= sync.run->isAssumed;
    }
  }
  return merged;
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

  for (Doubt &doubt : findDoubts(root, analysis, sites)) {
    Operation *op = doubt.site.op;
    HostSync sync = std::move(
        explainSyncs(doubt.site, analysis, impl->options.libraryPaths).front());
    sync.waiver = impl->waivers.waive(sync, op);
    if (sync.waiver) {
      syncs.push_back(std::move(sync));
      continue;
    }
    coverage.numJudgedOps -= op != root;
    coverage.add({0,
                  0,
                  {{op->getName().getDialectNamespace().str(), sync.op,
                    sync.frame, 1, std::move(doubt.reason)}}});
  }
  return mergeRepeats(std::move(syncs));
}

std::vector<Waiver> HostSyncChecker::getStaleWaivers() const {
  return impl->waivers.getStale();
}
