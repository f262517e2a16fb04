//===- TableRun.cpp - A table as a run folder -----------------------------===//

#include "Verdict/Blame/TableRun.h"
#include "Record/Header.h"
#include "Record/RunWriter.h"

#include <map>

using namespace sonde::record;
using namespace sonde::record::table;

using HitsByTime = std::map<std::pair<uint64_t, size_t>, Hit>;

/// Adds the hits of `probe` that the table has kept, and returns its totals.
static Totals addHits(const Reader &table, size_t probe, HitsByTime &hits) {
  auto getHit = [&](const Summary &summary) -> Hit & {
    Hit &hit = hits[summary.getTime()];
    hit.probe = probe;
    hit.number = summary.hit;
    return hit;
  };
  Totals totals;
  if (Summary last = table.getLastHit(probe); last.hit > 0)
    totals.hits = getHit(last).number;

  const ProbeInfo &info = table.manifest.probes[probe].info;
  for (size_t value = 0; value < info.values.size(); ++value) {
    for (Snapshot snapshot : {Last, FirstWithNan, FirstWithInfinity}) {
      std::optional<Summary> summary = table.find(probe, value, snapshot);
      if (!summary || !info.isSubject(value))
        continue;
      std::vector<Observation> &seen = getHit(*summary).observations;
      if (seen.empty() || seen.back().value != value)
        seen.push_back(summary->seen);
      totals.extent.sawNan |= snapshot == FirstWithNan;
      if (summary->range)
        totals.extent.add(summary->range->first, summary->range->second);
    }
  }
  return totals;
}

Status sonde::blame::writeRun(const Reader &table, const std::string &folder,
                              unsigned launch) {
  RunWriter writer;
  if (Status status = writer.open(folder, launch, {"nan", "stats"}))
    return status;
  std::vector<const ProbeInfo *> infos;
  infos.reserve(table.manifest.probes.size());
  for (const Probe &probe : table.manifest.probes)
    if (!probe.info.isExit())
      infos.push_back(&probe.info);
  writer.addProbes(/*module=*/0, infos);

  HitsByTime hits;
  for (size_t probe = 0; probe < infos.size(); ++probe)
    if (Totals totals = addHits(table, probe, hits); totals.hits > 0)
      writer.addTotals(probe, totals);
  for (auto &[time, hit] : hits) {
    hit.header = describeStatistics(*infos[hit.probe], hit.observations);
    writer.addHit(hit);
    writer.markLastHit(hit.probe, hit.number);
  }
  TableFindings findings = judge(table);
  if (findings.nan)
    writer.setFirstNan(findings.nan);
  writer.setRemarks(findings.remarks);
  return writer.close(std::nullopt);
}
