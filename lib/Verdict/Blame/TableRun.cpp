//===- TableRun.cpp - A table as a run folder -----------------------------===//

#include "Verdict/Blame/TableRun.h"
#include "Record/Header.h"
#include "Record/RunWriter.h"

#include <map>

using namespace sonde;
using namespace sonde::record;
using namespace sonde::table;

using HitsByTime = std::map<std::pair<uint64_t, size_t>, Hit>;

/// Adds the hits of `probe` that the table has kept, and returns its totals.
static Totals addHits(const TableReader &table, size_t probe,
                      HitsByTime &hits) {
  auto getHit = [&](const KeptHit &kept) -> Hit & {
    Hit &hit = hits[kept.getTime()];
    hit.probe = probe;
    hit.number = kept.hit;
    return hit;
  };
  Totals totals;
  if (KeptHit last = table.getLastHit(probe); last.hit > 0)
    totals.hits = getHit(last).number;

  const plan::ProbeInfo &info = table.manifest.probes[probe].info;
  for (size_t value = 0; value < info.values.size(); ++value) {
    for (Snapshot snapshot : {Last, FirstWithNan, FirstWithInfinity}) {
      std::optional<KeptHit> kept = table.find(probe, value, snapshot);
      if (!kept || !info.isSubject(value))
        continue;
      std::vector<Observation> &seen = getHit(*kept).observations;
      if (seen.empty() || seen.back().value != value)
        seen.push_back(kept->seen);
      totals.extent.sawNan |= snapshot == FirstWithNan;
      if (kept->range)
        totals.extent.add(kept->range->first, kept->range->second);
    }
  }
  return totals;
}

Status sonde::blame::writeRun(const TableReader &table,
                              const std::string &folder, unsigned launch) {
  RunWriter writer;
  SONDE_RETURN_IF_FAILED(writer.open(folder, launch, {"nan", "stats"}));
  std::vector<const plan::ProbeInfo *> infos;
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
  return writer.complete(std::nullopt);
}
