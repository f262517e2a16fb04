//===- RunReport.cpp - What a run found -----------------------------------===//

#include "Verdict/Report/RunReport.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace llvm;
using namespace sonde;
using namespace sonde::report;

static void addHit(RunReport::LastSeen &last, const record::Hit &hit) {
  if (!hit.observations.empty() && hit.number > last.hit) {
    last.hit = hit.number;
    last.observations = hit.observations;
  }
}

/// A watch has a plan for each step that it stores, so an op can be in several.
static void dropRepeatedRemarks(record::Run &run) {
  if (!run.numSteps)
    return;
  auto getKey = [&](const record::Site &site) {
    const plan::ProbeInfo &probe = run.probes[site.probe];
    return std::tuple(probe.op, probe.file, probe.line, probe.modulePath,
                      probe.isBackward);
  };
  std::set<decltype(getKey({}))> listed;
  if (run.firstNan)
    listed.insert(getKey(run.firstNan->site));
  erase_if(run.remarks.discarded, [&](const record::Site &site) {
    return !listed.insert(getKey(site)).second;
  });
}

record::Status RunReport::read(const std::filesystem::path &path) {
  folder = path;
  for (const std::filesystem::path &partFolder : record::findRuns(path)) {
    Part &part = parts.emplace_back();
    DenseMap<size_t, size_t> positions;
    auto getLastSeen = [&](size_t probe) -> LastSeen & {
      auto [entry, isNew] = positions.try_emplace(probe, part.hitProbes.size());
      if (isNew)
        part.hitProbes.emplace_back().probe = probe;
      return part.hitProbes[entry->second];
    };
    SONDE_RETURN_IF_FAILED(
        record::readRun(partFolder, part.run, [&](const record::Hit &hit) {
          addHit(getLastSeen(hit.probe), hit);
        }));
    dropRepeatedRemarks(part.run);
    SONDE_RETURN_IF_FAILED(part.history.read(partFolder));
    // A run may list no hits, and still count them.
    for (auto [id, probe] : enumerate(part.run.probes))
      if (probe.totals.hits > 0)
        getLastSeen(id);
  }
  return record::Status::success();
}

bool RunReport::has(StringRef builtin) const {
  return any_of(parts, [&](const Part &part) {
    return is_contained(part.run.builtins, builtin);
  });
}

std::vector<unsigned> RunReport::getMissingRanks() const {
  // One part can be read on its own.
  std::vector<unsigned> missing;
  if (parts.front().run.folder == folder)
    return missing;
  constexpr size_t kMaxListed = 1000;
  ArrayRef<Part> rest = parts;
  for (unsigned rank = 0;
       rank < parts.front().run.rank.count && missing.size() < kMaxListed;
       ++rank) {
    if (!rest.empty() && rest.front().run.rank.index == rank)
      rest = rest.drop_front();
    else
      missing.push_back(rank);
  }
  return missing;
}

bool RunReport::isComplete() const {
  return getMissingRanks().empty() &&
         all_of(parts, [](const Part &part) { return part.run.isComplete; });
}

bool RunReport::hasGaps() const {
  return any_of(parts, [](const Part &part) { return !part.run.gaps.empty(); });
}

bool RunReport::hasNan() const {
  return any_of(parts, [](const Part &part) { return part.run.hasNan(); });
}

const RunReport::Part *RunReport::findFirstNan() const {
  auto getOrder = [](const Part &part) {
    const std::optional<record::FirstNan> &nan = part.run.firstNan;
    record::FirstNan found = nan.value_or(record::FirstNan());
    bool isReceived =
        found.site.origin == record::Site::OtherRank ||
        (found.cause && found.cause->origin == record::Site::OtherRank);
    return std::tuple(!nan, !found.hasArrived, found.site.step, isReceived,
                      found.site.origin != record::Site::Op, found.time);
  };
  const Part &first =
      *llvm::min_element(parts, [&](const Part &lhs, const Part &rhs) {
        return getOrder(lhs) < getOrder(rhs);
      });
  return first.run.firstNan ? &first : nullptr;
}

StringRef report::getValueName(const record::Run &run,
                               const record::Site &site) {
  const plan::ValueInfo &value = run.probes[site.probe].values[site.value];
  return site.origin == record::Site::Input ? value.input : value.variable;
}

StringRef report::getCode(const plan::ProbeInfo &probe, SourceLines &sources) {
  constexpr size_t kMaxLength = 200;
  if (!probe.code.empty())
    return probe.code;
  return sources.get(probe.file, probe.line).trim().take_front(kMaxLength);
}
