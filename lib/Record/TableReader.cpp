//===- TableReader.cpp - What a returned table says -----------------------===//

#include "Record/TableReader.h"

#include <algorithm>
#include <cmath>
#include <cstring>

using namespace sonde::record;
using namespace sonde::record::table;

/// Returns -1 for a number that counts nothing.
static int64_t toCount(double number) {
  return number >= 0 && number < 0x1p62 ? static_cast<int64_t>(number) : -1;
}

template <typename Float>
static std::vector<double> widen(const Array &array) {
  std::vector<Float> numbers(array.data.size() / sizeof(Float));
  std::memcpy(numbers.data(), array.data.data(), array.data.size());
  return {numbers.begin(), numbers.end()};
}

Summary Reader::getLastHit(size_t probe) const {
  const double *fields = getFields(manifest.probes[probe].row, Last);
  Summary summary;
  summary.probe = probe;
  if (manifest.probes[probe].row != kClockRow)
    summary.hit = std::max<int64_t>(toCount(fields[HitNumber]), 0);
  summary.clock = toCount(fields[Clock]);
  return summary;
}

static Statistics readStatistics(const double *fields, int64_t numElements) {
  Statistics statistics{numElements, toCount(fields[Nans]),
                        toCount(fields[Infinities]), toCount(fields[Zeros])};
  statistics.hash = toCount(fields[Checksum]);
  statistics.isChecksum = true;
  if (int64_t count = statistics.countFinite(); count > 0) {
    statistics.min = fields[Min];
    statistics.max = fields[Max];
    double mean = statistics.mean = fields[Sum] / count;
    // The difference of the sums is only rounding if all elements are equal.
    if (statistics.min < statistics.max)
      statistics.deviation =
          std::sqrt(std::max(fields[Squares] / count - mean * mean, 0.0));
  }
  return statistics;
}

std::optional<Summary> Reader::find(size_t probe, size_t value,
                                    Snapshot snapshot) const {
  const ValueRow &layout = manifest.probes[probe].values[value];
  const double *fields = getFields(layout.row, snapshot);
  if (layout.row == kClockRow || fields[HitNumber] == 0)
    return std::nullopt;

  Summary summary;
  summary.probe = probe;
  summary.hit = toCount(fields[HitNumber]);
  summary.clock = toCount(fields[Clock]);
  summary.nanOffset = toCount(fields[NanOffset]);
  summary.infinityOffset = toCount(fields[InfinityOffset]);
  if (std::isfinite(fields[Lowest]) && std::isfinite(fields[Highest]) &&
      fields[Lowest] <= fields[Highest])
    summary.range = {fields[Lowest], fields[Highest]};
  summary.seen = {value, layout.dtype, layout.shape, std::nullopt, ""};
  const double *nextSize = fields + NumFields;
  for (int64_t &size : summary.seen.shape)
    if (size < 0)
      size = toCount(*nextSize++);
  const ElementType &byte = *ElementType::find(&ElementType::name, "i8");
  summary.seen.statistics =
      readStatistics(fields, countBytes(byte, summary.seen.shape).value_or(-1));
  return summary;
}

bool Reader::isPlausible(size_t probe, size_t value, Snapshot snapshot) const {
  std::optional<Summary> summary = find(probe, value, snapshot);
  if (!summary)
    return true;
  const Statistics &seen = *summary->seen.statistics;
  auto isLocated = [&](int64_t count, int64_t offset, bool isExpected) {
    return count == 0 ? !isExpected
                      : count > 0 && offset >= 0 && seen.elements > 0;
  };
  return summary->hit > 0 && summary->hit <= getLastHit(probe).hit &&
         seen.elements >= 0 && seen.zeros >= 0 &&
         isLocated(seen.nans, summary->nanOffset, snapshot == FirstWithNan) &&
         isLocated(seen.infinities, summary->infinityOffset,
                   snapshot == FirstWithInfinity);
}

Status Reader::open(const Array &array) {
  std::vector<int64_t> shape = {
      static_cast<int64_t>(manifest.numRows),
      static_cast<int64_t>(NumSnapshots * manifest.countFields())};
  bool isWide = array.type->name == "f64";
  if (array.shape != shape || (!isWide && array.type->name != "f32"))
    return Error{"it holds " + array.describe() + ", but the table is " +
                 describeShape("f64", shape)};
  cells = isWide ? widen<double>(array) : widen<float>(array);

  const double *clock = getFields(kClockRow, Last);
  if (clock[HitNumber] != 0 && clock[Clock] != manifest.getFingerprint())
    return Error{"it comes from a program with other probes"};
  for (size_t probe = 0; probe < manifest.probes.size(); ++probe)
    for (size_t value = 0; value < manifest.probes[probe].values.size();
         ++value)
      for (Snapshot snapshot : {Last, FirstWithNan, FirstWithInfinity})
        if (!isPlausible(probe, value, snapshot))
          return Error{"the counts of probe '" +
                       manifest.probes[probe].info.name + "' are impossible"};
  return std::nullopt;
}
