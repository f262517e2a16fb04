//===- TableBlame.cpp - Shows a table of probes to blame ------------------===//
//
// A table keeps, of each value, the first hit with a NaN and the first with an
// infinity. It has no elements, so blame follows whole values.
//
//===----------------------------------------------------------------------===//

#include "Verdict/Blame/Blame.h"
#include "Verdict/Blame/TableRun.h"

using namespace sonde;
using namespace sonde::blame;
using record::table::Reader;
using record::table::Summary;

static record::table::Snapshot getSnapshot(Special special) {
  return special == Special::Nan ? record::table::FirstWithNan
                                 : record::table::FirstWithInfinity;
}

namespace {
class TableSighting : public Sighting {
public:
  TableSighting(const Reader &table, size_t probe, uint64_t hit)
      : Sighting(probe, hit), table(table),
        entry(table.manifest.probes[probe]) {}

  record::ElementKind getKind(size_t value) const override {
    return record::getElementKind(entry.values[value].dtype);
  }
  Specials scan(size_t value) const override {
    return {find(value, Special::Nan).has_value(),
            find(value, Special::Infinity).has_value()};
  }
  record::Site locate(size_t value, Special special) const override;
  uint64_t hash(size_t value) const override;
  bool isOverwritten(size_t value) const override {
    return entry.info.values[value].isWritten;
  }

private:
  std::optional<Summary> find(size_t value, Special special) const;

  const Reader &table;
  const record::table::Probe &entry;
};
} // namespace

/// An operand that has held a special is taken to hold one still.
std::optional<Summary> TableSighting::find(size_t value,
                                           Special special) const {
  std::optional<Summary> first = table.find(probe, value, getSnapshot(special));
  bool isOutput = entry.info.isPost && entry.info.values[value].isWritten;
  if (!first || first->hit > hit || (isOutput && first->hit < hit))
    return std::nullopt;
  return first;
}

record::Site TableSighting::locate(size_t value, Special special) const {
  Summary first = find(value, special).value_or(Summary());
  record::Statistics counts =
      first.seen.statistics.value_or(record::Statistics());
  bool isNan = special == Special::Nan;
  return {record::Site::Op,
          probe,
          value,
          first.hit,
          isNan ? counts.nans : counts.infinities,
          first.seen.shape,
          record::unravel(isNan ? first.nanOffset : first.infinityOffset,
                          first.seen.shape)};
}

uint64_t TableSighting::hash(size_t value) const {
  for (Special special : {Special::Nan, Special::Infinity})
    if (std::optional<Summary> first = find(value, special);
        first && first->seen.statistics)
      return first->seen.statistics->hash;
  return 0;
}

TableFindings blame::judge(const Reader &table) {
  std::vector<const record::ProbeInfo *> infos;
  std::vector<bool> isWatched;
  std::map<std::pair<uint64_t, size_t>, uint64_t> hitsByTime;
  for (size_t probe = 0; probe < table.manifest.probes.size(); ++probe) {
    infos.push_back(&table.manifest.probes[probe].info);
    isWatched.push_back(table.manifest.probes[probe].row !=
                        record::table::kClockRow);
    for (size_t value = 0; value < infos.back()->values.size(); ++value)
      for (Special special : {Special::Nan, Special::Infinity})
        if (std::optional<Summary> first =
                table.find(probe, value, getSnapshot(special)))
          hitsByTime[first->getTime()] = first->hit;
  }

  Blame blame(infos, isWatched);
  TableFindings findings;
  for (auto [time, hit] : hitsByTime)
    if (std::optional<Suspect> suspect =
            blame.observe(TableSighting(table, time.second, hit));
        suspect && suspect->isFinding)
      findings.nan = suspect->describe(/*firstId=*/0);
  blame.addRemarks(/*firstId=*/0, findings.remarks);
  return findings;
}
