//===- TableBlame.cpp - Shows a table of probes to blame ------------------===//
//
// A table keeps, of each value, the first hit with a NaN, the first with an
// infinity and the last. It has no elements, so blame follows whole values.
//
//===----------------------------------------------------------------------===//

#include "Verdict/Blame/Blame.h"
#include "Verdict/Blame/SummarySighting.h"
#include "Verdict/Blame/TableRun.h"

using namespace sonde;
using namespace sonde::blame;
using record::KeptHit;
using record::TableReader;

/// Returns what a value held at a hit, as far as blame needs to know. An
/// operand that has held a special is taken to hold one still.
static record::Observation recall(const TableReader &table, size_t probe,
                                  size_t value, uint64_t hit) {
  const table::Probe &entry = table.manifest.probes[probe];
  bool isOutput = entry.info.isPost && entry.info.values[value].isWritten;
  if (std::optional<KeptHit> last = table.find(probe, value, table::Last);
      last && last->hit == hit)
    return last->seen;
  auto findFirst = [&](table::Snapshot snapshot) -> std::optional<KeptHit> {
    std::optional<KeptHit> first = table.find(probe, value, snapshot);
    if (!first || first->hit > hit || (isOutput && first->hit < hit))
      return std::nullopt;
    return first;
  };
  std::optional<KeptHit> withNan = findFirst(table::FirstWithNan);
  std::optional<KeptHit> withInfinity = findFirst(table::FirstWithInfinity);

  record::Observation seen;
  seen.type = &record::ElementType::get(entry.values[value].dtype);
  record::Summary &summary = seen.summary.emplace();
  summary.hashKind = record::Summary::Checksum;
  if (withInfinity) {
    seen.shape = withInfinity->seen.shape;
    summary.hash = withInfinity->seen.summary->hash;
    summary.infinities = withInfinity->seen.summary->infinities;
    summary.infinityOffset = withInfinity->seen.summary->infinityOffset;
  }
  if (withNan) {
    seen.shape = withNan->seen.shape;
    summary.hash = withNan->seen.summary->hash;
    summary.nans = withNan->seen.summary->nans;
    summary.nanOffset = withNan->seen.summary->nanOffset;
  }
  return seen;
}

static void addShard(const TableReader &table, table::Snapshot snapshot,
                     record::Site &site) {
  if (std::optional<KeptHit> kept =
          table.find(site.probe, site.value, snapshot))
    site.shard = kept->shard;
}

TableFindings blame::judge(const TableReader &table) {
  std::vector<const plan::ProbeInfo *> infos;
  std::vector<bool> isWatched;
  std::map<std::pair<uint64_t, size_t>, uint64_t> hitsByTime;
  for (size_t probe = 0; probe < table.manifest.probes.size(); ++probe) {
    infos.push_back(&table.manifest.probes[probe].info);
    isWatched.push_back(table.manifest.probes[probe].row != table::kClockRow);
    for (size_t value = 0; value < infos.back()->values.size(); ++value)
      for (table::Snapshot snapshot :
           {table::FirstWithNan, table::FirstWithInfinity})
        if (std::optional<KeptHit> first = table.find(probe, value, snapshot)) {
          hitsByTime[first->getTime()] = first->hit;
          KeptHit last = table.getLastHit(probe);
          hitsByTime[last.getTime()] = last.hit;
        }
  }

  Blame blame(infos, isWatched, /*stopsEarly=*/false);
  TableFindings findings;
  for (auto [time, hit] : hitsByTime) {
    size_t probe = time.second;
    std::vector<record::Observation> values;
    values.reserve(infos[probe]->values.size());
    for (size_t value = 0; value < infos[probe]->values.size(); ++value)
      values.push_back(recall(table, probe, value, hit));
    std::optional<Suspect> suspect = blame.observe(
        SummarySighting(*infos[probe], probe, hit, std::move(values)));
    if (suspect && suspect->isFinding)
      findings.nan = suspect->describe(/*firstId=*/0);
  }
  if (findings.nan) {
    addShard(table, table::FirstWithNan, findings.nan->site);
    if (findings.nan->cause)
      addShard(table, table::FirstWithInfinity, *findings.nan->cause);
  }
  blame.addRemarks(/*firstId=*/0, findings.remarks);
  findings.remarks.undecided = blame.listLaterMakers();
  return findings;
}
