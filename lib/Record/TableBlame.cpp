//===- TableBlame.cpp - Where a table's first NaN came from ---------------===//
//
// The runtime follows single elements. A table has only counts, so this follows
// whole values, back through the first hits that held an infinity.
//
//===----------------------------------------------------------------------===//

#include "Record/TableReader.h"

#include <algorithm>
#include <chrono>
#include <map>

using namespace sonde::record;
using namespace sonde::record::table;

static Site locate(const Summary &summary, Site::Origin origin, bool isNan) {
  const Observation &seen = summary.seen;
  return {
      origin,
      summary.probe,
      seen.value,
      summary.hit,
      isNan ? seen.statistics->nans : seen.statistics->infinities,
      seen.shape,
      unravel(isNan ? summary.nanOffset : summary.infinityOffset, seen.shape)};
}

static bool computes(const ProbeInfo &probe, size_t value) {
  return probe.isPost && probe.dependence != Dependence::Copy &&
         probe.values[value].isWritten;
}

namespace {
struct Origin {
  Site site;
  /// Whether a mask, a constant or an input put the infinity there.
  bool isPlaced;
};

class InfinityTracer {
public:
  /// Works out the origin of each output's infinities, in the order of time.
  explicit InfinityTracer(const Reader &table);

  /// Returns the origin of the infinities that the op of `effect` has read.
  std::optional<Origin> findBehind(const Summary &effect, bool isNan) const;

private:
  std::optional<Origin> findOrigin(const Summary &operand) const;
  bool placesInfinities(size_t probe) const;

  const Reader &table;
  /// By probe, with the time from which it holds.
  std::map<size_t, std::pair<Origin, std::pair<uint64_t, size_t>>> origins;
};
} // namespace

InfinityTracer::InfinityTracer(const Reader &table) : table(table) {
  std::vector<Summary> outputs;
  for (size_t probe = 0; probe < table.manifest.probes.size(); ++probe) {
    const ProbeInfo &info = table.manifest.probes[probe].info;
    for (size_t value = 0; value < info.values.size(); ++value)
      if (std::optional<Summary> output =
              table.find(probe, value, FirstWithInfinity);
          output && computes(info, value))
        outputs.push_back(std::move(*output));
  }
  std::stable_sort(outputs.begin(), outputs.end(),
                   [](const Summary &lhs, const Summary &rhs) {
                     return lhs.getTime() < rhs.getTime();
                   });
  for (const Summary &output : outputs) {
    Origin own{locate(output, Site::Op, /*isNan=*/false),
               placesInfinities(output.probe)};
    origins.try_emplace(output.probe,
                        findBehind(output, /*isNan=*/false).value_or(own),
                        output.getTime());
  }
}

/// Returns true for an op that selects by a mask, or fills in a constant.
bool InfinityTracer::placesInfinities(size_t probe) const {
  const table::Probe &entry = table.manifest.probes[probe];
  bool readsFloats = false;
  for (size_t value = entry.info.numResults; value < entry.values.size();
       ++value) {
    const std::string &dtype = entry.values[value].dtype;
    if (dtype == "i1")
      return true;
    readsFloats |= entry.info.values[value].isRead && holdsFloats(dtype);
  }
  return !readsFloats;
}

std::optional<Origin> InfinityTracer::findOrigin(const Summary &value) const {
  const ValueInfo &info =
      table.manifest.probes[value.probe].info.values[value.seen.value];
  std::optional<Origin> best;
  for (size_t source : info.sources)
    if (auto known = origins.find(source);
        known != origins.end() && known->second.second <= value.getTime() &&
        (!best || best->isPlaced))
      best = known->second.first;
  if (!best && !info.input.empty())
    return Origin{locate(value, Site::Input, /*isNan=*/false), true};
  return best;
}

/// Returns false if an elementwise op cannot have got all its infinities from
/// the operand.
static bool explains(const Summary &operand, const Summary &output) {
  const Statistics &from = *operand.seen.statistics,
                   &to = *output.seen.statistics;
  return static_cast<double>(from.infinities) * to.elements ==
         static_cast<double>(to.infinities) * from.elements;
}

std::optional<Origin> InfinityTracer::findBehind(const Summary &effect,
                                                 bool isNan) const {
  const ProbeInfo &probe = table.manifest.probes[effect.probe].info;
  bool isElementwise = probe.dependence == Dependence::Elementwise;
  std::optional<Origin> best;
  for (size_t value = 0; value < probe.values.size(); ++value) {
    // A loop's or a call's result was computed inside it.
    bool isOwn = value == effect.seen.value && value < probe.numResults;
    std::optional<Summary> operand =
        table.find(effect.probe, value, FirstWithInfinity);
    if (!operand || operand->hit > effect.hit ||
        (!isOwn && !probe.values[value].isRead))
      continue;
    std::optional<Origin> origin = findOrigin(*operand);
    if (!origin ||
        (origin->isPlaced && !isNan && isElementwise &&
         !placesInfinities(effect.probe) && !explains(*operand, effect)))
      continue;
    if (!best || (best->isPlaced && !origin->isPlaced))
      best = origin;
  }
  return best;
}

static std::optional<Summary> findFirstNan(const Reader &table) {
  std::optional<Summary> first;
  for (size_t probe = 0; probe < table.manifest.probes.size(); ++probe) {
    const ProbeInfo &info = table.manifest.probes[probe].info;
    for (size_t value = 0; value < info.values.size(); ++value) {
      bool isInput =
          info.values[value].isRead && !info.values[value].input.empty();
      if (std::optional<Summary> summary =
              table.find(probe, value, FirstWithNan);
          summary && (isInput || computes(info, value)) &&
          (!first || summary->getTime() < first->getTime()))
        first = std::move(summary);
    }
  }
  return first;
}

std::optional<FirstNan> table::blame(const Reader &table) {
  std::optional<Summary> first = findFirstNan(table);
  if (!first)
    return std::nullopt;
  int64_t time = std::chrono::nanoseconds(
                     std::chrono::system_clock::now().time_since_epoch())
                     .count();

  const ProbeInfo &probe = table.manifest.probes[first->probe].info;
  for (size_t value = 0; value < probe.values.size(); ++value) {
    const ValueInfo &info = probe.values[value];
    bool isOverwritten = probe.isPost && info.isWritten;
    if (std::optional<Summary> operand =
            table.find(first->probe, value, FirstWithNan);
        operand && operand->hit == first->hit && info.isRead && !isOverwritten)
      return FirstNan{locate(*operand,
                             info.input.empty() ? Site::Unprobed : Site::Input,
                             /*isNan=*/true),
                      std::nullopt, time};
  }
  std::optional<Origin> cause =
      InfinityTracer(table).findBehind(*first, /*isNan=*/true);
  return FirstNan{locate(*first, Site::Op, /*isNan=*/true),
                  cause ? std::optional(cause->site) : std::nullopt, time};
}
