//===- TableReader.cpp - Reads the summaries in a table -------------------===//

#include "Record/TableReader.h"

#include <algorithm>
#include <cmath>
#include <cstring>

using namespace sonde::record;
using namespace sonde::table;

/// Returns -1 for numbers that count nothing.
int64_t TableReader::readCount(const double *fields,
                               CountColumns columns) const {
  double whole = fields[columns.whole], count = whole;
  if (!isVersion1) {
    double low = fields[columns.low];
    count = std::round((whole - low) / kLowModulus) * kLowModulus + low;
  }
  bool isWithinRounding = std::abs(count - whole) <= whole * 0x1p-23;
  return isWithinRounding && count >= 0 && count < 0x1p62
             ? static_cast<int64_t>(count)
             : -1;
}

KeptHit TableReader::getLastHit(size_t probe) const {
  const double *fields = getFields(manifest.probes[probe].row, Last);
  KeptHit kept;
  kept.probe = probe;
  if (manifest.probes[probe].row == kClockRow)
    return kept;
  kept.hit = std::max<int64_t>(readCount(fields, getColumns(HitNumber)), 0);
  kept.clock = readCount(fields, getColumns(Clock));
  return kept;
}

Summary TableReader::readSummary(const double *fields,
                                 int64_t numElements) const {
  auto read = [&](Field count) { return readCount(fields, getColumns(count)); };
  Summary summary;
  summary.elements = numElements;
  summary.nans = read(Nans);
  summary.infinities = read(Infinities);
  summary.zeros = read(Zeros);
  summary.hash = read(Checksum);
  summary.hashKind = Summary::Checksum;
  if (summary.nans > 0)
    summary.nanOffset = read(NanOffset);
  if (summary.infinities > 0)
    summary.infinityOffset = read(InfinityOffset);
  if (summary.countFinite() <= 0)
    return summary;

  summary.min = fields[Min];
  summary.max = fields[Max];
  summary.mean = fields[Mean];
  summary.deviation = fields[Deviation];
  if (isVersion1) {
    auto count = static_cast<double>(summary.countFinite());
    summary.mean = fields[Sum] / count;
    double variance = fields[Squares] / count - summary.mean * summary.mean;
    // The difference of the sums is only rounding if all elements are equal.
    if (summary.min < summary.max)
      summary.deviation = std::sqrt(std::max(variance, 0.0));
  }
  return summary;
}

std::optional<KeptHit> TableReader::find(size_t probe, size_t value,
                                         Snapshot snapshot) const {
  const ValueRow &layout = manifest.probes[probe].values[value];
  const double *fields = getFields(layout.row, snapshot);
  if (layout.row == kClockRow || fields[HitNumber] == 0)
    return std::nullopt;

  KeptHit kept;
  kept.probe = probe;
  kept.hit = readCount(fields, getColumns(HitNumber));
  kept.clock = readCount(fields, getColumns(Clock));
  if (fields[Shard] >= 1 && fields[Shard] <= kLowModulus)
    kept.shard = static_cast<uint64_t>(fields[Shard]) - 1;
  if (std::isfinite(fields[Lowest]) && std::isfinite(fields[Highest]) &&
      fields[Lowest] <= fields[Highest])
    kept.range = {fields[Lowest], fields[Highest]};
  kept.seen = {value, &ElementType::get(layout.dtype), layout.shape,
               std::nullopt, ""};
  size_t numDynamic = 0;
  for (int64_t &size : kept.seen.shape)
    if (size < 0)
      size = readCount(fields, getSizeColumns(numDynamic++));
  kept.seen.summary =
      readSummary(fields, countElements(kept.seen.shape).value_or(-1));
  return kept;
}

bool TableReader::isPlausible(size_t probe, size_t value,
                              Snapshot snapshot) const {
  std::optional<KeptHit> kept = find(probe, value, snapshot);
  if (!kept)
    return true;
  const Summary &seen = *kept->seen.summary;
  auto isLocated = [&](int64_t count, std::optional<int64_t> offset,
                       bool isExpected) {
    return count == 0 ? !isExpected : offset >= 0 && seen.elements > 0;
  };
  return kept->hit > 0 && kept->hit <= getLastHit(probe).hit &&
         seen.elements >= 0 && seen.zeros >= 0 &&
         isLocated(seen.nans, seen.nanOffset, snapshot == FirstWithNan) &&
         isLocated(seen.infinities, seen.infinityOffset,
                   snapshot == FirstWithInfinity);
}

template <typename Float>
static std::vector<double> widen(const Array &array) {
  std::vector<Float> numbers(array.data.size() / sizeof(Float));
  std::memcpy(numbers.data(), array.data.data(), array.data.size());
  return {numbers.begin(), numbers.end()};
}

/// An earlier version has some of the columns, in the same order.
void TableReader::readCells(const Array &array) {
  std::vector<double> stored =
      array.type->bits == 64 ? widen<double>(array) : widen<float>(array);
  std::vector<std::string> names = manifest.nameColumns();
  isVersion1 = names != manifest.columns;
  size_t width = manifest.columns.size();
  cells.assign(manifest.numRows * names.size(), 0);
  for (size_t from = 0, to = 0; from < width; ++from) {
    while (names[to] != manifest.columns[from])
      ++to;
    for (size_t row = 0; row < manifest.numRows; ++row)
      cells[row * names.size() + to] = stored[row * width + from];
  }
}

Status TableReader::open(const Array &array) {
  std::vector<int64_t> shape = {static_cast<int64_t>(manifest.numRows),
                                static_cast<int64_t>(manifest.columns.size())};
  if (array.shape != shape || (array.type != &ElementType::get("f64") &&
                               array.type != &ElementType::get("f32")))
    return Error{"it holds " + array.describe() + ", but the table is " +
                 describeShape("f64", shape)};
  readCells(array);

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
  return Status::success();
}
