//===- RunReport.cpp - What a run found -----------------------------------===//

#include "Report/RunReport.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace sonde;

static void addHit(RunReport::Summary &summary, const record::Hit &hit) {
  if (!hit.observations.empty() && hit.number > summary.hit) {
    summary.hit = hit.number;
    summary.observations = hit.observations;
  }
}

record::Status RunReport::read(const std::filesystem::path &path) {
  folder = path;
  for (const std::filesystem::path &partFolder : record::findRuns(path)) {
    Part &part = parts.emplace_back();
    DenseMap<size_t, size_t> positions;
    auto getSummary = [&](size_t probe) -> Summary & {
      auto [entry, isNew] = positions.try_emplace(probe, part.summaries.size());
      if (isNew)
        part.summaries.emplace_back().probe = probe;
      return part.summaries[entry->second];
    };
    if (record::Status status =
            record::readRun(partFolder, part.run, [&](const record::Hit &hit) {
              addHit(getSummary(hit.probe), hit);
            }))
      return status;
    // A run may list no hits, and still count them.
    for (auto [id, probe] : enumerate(part.run.probes))
      if (probe.totals.hits > 0)
        getSummary(id);
  }
  return std::nullopt;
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

bool RunReport::hasNan() const {
  return any_of(parts, [](const Part &part) { return part.run.hasNan(); });
}

const RunReport::Part *RunReport::findFirstNan() const {
  auto getOrder = [](const Part &part) {
    const std::optional<record::FirstNan> &nan = part.run.firstNan;
    return std::tuple(!nan, nan && !nan->hasArrived,
                      nan && nan->site.origin != record::Site::Op,
                      nan ? nan->time : 0);
  };
  const Part &first =
      *llvm::min_element(parts, [&](const Part &lhs, const Part &rhs) {
        return getOrder(lhs) < getOrder(rhs);
      });
  return first.run.firstNan ? &first : nullptr;
}

StringRef sonde::getValueName(const record::Run &run,
                              const record::Site &site) {
  const record::ValueInfo &value = run.probes[site.probe].values[site.value];
  return site.origin == record::Site::Input ? value.input : value.variable;
}

StringRef sonde::getCode(const record::ProbeInfo &probe, SourceLines &sources) {
  constexpr size_t kMaxLength = 200;
  if (!probe.code.empty())
    return probe.code;
  return sources.get(probe.file, probe.line).trim().take_front(kMaxLength);
}
