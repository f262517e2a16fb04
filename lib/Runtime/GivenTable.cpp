//===- GivenTable.cpp - A table that another runtime hands in -------------===//

#include "Runtime/GivenTable.h"
#include "Record/Scans/Summarize.h"

using namespace sonde;
using namespace sonde::runtime;
using record::KeptHit;

/// Returns a summary that has the range and the specials of all of a row's
/// hits.
static record::Observation coverAllHits(const record::TableReader &table,
                                        const KeptHit &last) {
  record::Observation all = last.seen;
  record::Summary &summary = *all.summary;
  auto hasHad = [&](table::Snapshot snapshot) {
    return table.find(last.probe, all.value, snapshot).has_value();
  };
  summary.nans = hasHad(table::FirstWithNan);
  summary.infinities = hasHad(table::FirstWithInfinity);
  summary.elements = summary.nans + summary.infinities + last.range.has_value();
  if (last.range)
    std::tie(summary.min, summary.max) = *last.range;
  return all;
}

static void storeLastHit(const GivenTable &given, Recorder &recorder,
                         Probe &probe) {
  size_t numValues = probe.info.values.size();
  std::vector<record::Observation> seen(numValues), overAll;
  GivenHit::Elements elements(numValues);
  for (size_t value = 0; value < numValues; ++value) {
    seen[value].value = value;
    std::optional<KeptHit> last =
        given.reader.find(probe.index, value, table::Last);
    if (!last)
      continue;
    seen[value] = last->seen;
    size_t row = given.reader.manifest.probes[probe.index].values[value].row;
    elements[value] = given.rows[row];
    // That has a hash which compares with those of other back ends.
    if (elements[value])
      seen[value].summary = scans::summarize(*elements[value]);
    if (probe.info.isSubject(value))
      overAll.push_back(coverAllHits(given.reader, *last));
  }
  GivenHit hit(probe, probe.numHits, std::move(seen), std::move(elements));
  hit.step = given.step;
  recorder.addHit(hit, /*header=*/nullptr, /*timing=*/std::nullopt);
  recorder.addRanges(probe, given.step, overAll);
}

void GivenTable::addTo(Recorder &recorder, Module &module) const {
  for (Probe &probe : module.probes) {
    // Blame reads the table itself, which has more than the last hits.
    probe.blame = nullptr;
    uint64_t numHits = reader.getLastHit(probe.index).hit;
    if (numHits == 0 || !(probe.info.isExit() || isChosen[probe.index]))
      continue;
    probe.numHits += numHits;
    if (!probe.info.isExit())
      storeLastHit(*this, recorder, probe);
  }
  recorder.addFindings(blame::judge(reader), module.probes.front().id, step);
}
