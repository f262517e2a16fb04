//===- History.cpp - What each probe last saw of specials -----------------===//

#include "Verdict/Blame/History.h"

#include <algorithm>
#include <chrono>
#include <set>

using namespace sonde::blame;
using sonde::plan::ProbeInfo;
using sonde::plan::ValueInfo;

History::History(std::vector<const ProbeInfo *> infos,
                 std::vector<bool> isWatched)
    : probes(std::move(infos)), isWatched(std::move(isWatched)),
      entries(probes.size()), meetsOtherPaths(probes.size()) {
  for (const ProbeInfo *probe : probes)
    for (const ValueInfo &value : probe->values)
      for (size_t source : value.sources)
        if (value.sources.size() > 1 || probes[source]->numResults != 1)
          meetsOtherPaths[source] = true;
}

void History::remember(const Sighting &seen, size_t output, Special special,
                       Trail trail) {
  bool isCopy = probes[seen.probe]->dependence == plan::Dependence::Copy;
  uint64_t hash = isCopy || meetsOtherPaths[seen.probe] ? seen.hash(output) : 0;
  entries[seen.probe][{special, output}] = {std::move(trail), hash, ++clock};
}

/// It looks through the probes that are switched off.
std::vector<const History::Entry *>
History::findEntries(const ValueInfo &value, Special special) const {
  std::vector<const Entry *> found;
  std::vector<size_t> pending = value.sources;
  for (auto [maker, position] : value.makers)
    if (probes[maker]->dependence == plan::Dependence::Copy && isWatched[maker])
      pending.push_back(maker);
  std::set<size_t> visited;
  while (!pending.empty()) {
    size_t source = pending.back();
    pending.pop_back();
    if (!visited.insert(source).second)
      continue;
    for (const auto &[key, entry] : entries[source])
      if (key.first == special)
        found.push_back(&entry);
    if (isWatched[source])
      continue;
    for (const ValueInfo &operand : probes[source]->values)
      pending.insert(pending.end(), operand.sources.begin(),
                     operand.sources.end());
  }
  if (found.empty() && value.hasMoreSources)
    for (const auto &ofProbe : entries)
      for (const auto &[key, entry] : ofProbe)
        if (key.first == special)
          found.push_back(&entry);
  return found;
}

Trail History::recall(const Sighting &seen, size_t value,
                      Special special) const {
  std::vector<const Entry *> found =
      findEntries(probes[seen.probe]->values[value], special);
  if (found.empty())
    return {};
  // Where paths meet, the one that was taken has the same content, or ran last.
  uint64_t hash = found.size() > 1 ? seen.hash(value) : 0;
  const Entry *taken = *std::max_element(
      found.begin(), found.end(), [&](const Entry *lhs, const Entry *rhs) {
        return std::pair(lhs->hash == hash, lhs->order) <
               std::pair(rhs->hash == hash, rhs->order);
      });
  const Trail &trail = taken->trail;
  return trail.marks.empty() ? trail : trail.follow(seen.list(value, special));
}

bool History::watchesSources(const ValueInfo &value) const {
  return std::all_of(value.sources.begin(), value.sources.end(),
                     [&](size_t source) { return isWatched[source]; });
}

bool History::mayBeInput(size_t probe, size_t value) const {
  const ValueInfo &info = probes[probe]->values[value];
  return !info.input.empty() && watchesSources(info);
}

OriginRef History::addOrigin(Origin origin) {
  origin.order = ++clock;
  origin.time = std::chrono::nanoseconds(
                    std::chrono::system_clock::now().time_since_epoch())
                    .count();
  return std::make_shared<Origin>(std::move(origin));
}
