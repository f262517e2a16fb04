//===- ModuleHistory.cpp - Ranges over the steps of a run -----------------===//

#include "Verdict/Report/ModuleHistory.h"

using namespace sonde;
using report::ModuleHistory;

static constexpr size_t kMaxPoints = 256;

void ModuleHistory::Point::add(const Point &other) {
  largest = std::max(largest, other.largest);
  hasNan |= other.hasNan;
  hasInfinity |= other.hasInfinity;
}

static void widenPoints(ModuleHistory::Points &points, uint64_t width) {
  ModuleHistory::Points wider;
  for (const auto &[step, point] : points)
    wider[step - step % width].add(point);
  points = std::move(wider);
}

record::Status ModuleHistory::read(const std::filesystem::path &folder) {
  std::map<Key, size_t> positions;
  uint64_t width = 1;
  return record::readStepRanges(folder, [&](const record::StepRanges &ranges) {
    bool isFull = false;
    for (const record::ModuleRange &range : ranges.modules) {
      Key key(range.modulePath, range.isBackward, range.type->name);
      auto [entry, isNew] = positions.try_emplace(key, series.size());
      if (isNew)
        series.emplace_back(key, Points());
      Points &points = series[entry->second].second;
      points[ranges.step - ranges.step % width].add(
          {range.largest, range.hasNan, range.hasInfinity});
      isFull |= points.size() > kMaxPoints;
    }
    if (!isFull)
      return;
    width *= 2;
    for (auto &[key, points] : series)
      widenPoints(points, width);
  });
}
