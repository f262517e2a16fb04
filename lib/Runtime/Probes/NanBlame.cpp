//===- NanBlame.cpp - Finds the op that made the first NaN ----------------===//

#include "Runtime/Probes/NanBlame.h"

#include <chrono>

using namespace sonde;
using namespace sonde::runtime;
using record::Site;

static Site locateNan(const SondeHit &hit, size_t value, Site::Origin origin) {
  // Another thread may have changed a buffer since it was scanned.
  Site site =
      locate(hit, value, &Specials::hasNan)
          .value_or(Site{origin, hit.probe.id, value, hit.number, 0, {}, {}});
  site.origin = origin;
  site.count = countSpecials(hit, value, &Specials::hasNan);
  return site;
}

record::FirstNan NanBlame::blame(const SondeHit &hit, size_t value) {
  int64_t time = std::chrono::nanoseconds(
                     std::chrono::system_clock::now().time_since_epoch())
                     .count();
  for (size_t operand = 0; operand < hit.probe.values.size(); ++operand)
    if (hit.probe.info.values[operand].isRead && !isOverwritten(hit, operand) &&
        findSpecials(hit, operand).hasNan)
      return {
          locateNan(hit, operand,
                    mayBeInput(hit, operand) ? Site::Input : Site::Unprobed),
          std::nullopt, time};
  Site site = locateNan(hit, value, Site::Op);
  return {site, infinities.findCause(hit, site), time};
}

std::optional<record::FirstNan> NanBlame::observe(const SondeHit &hit) {
  if (isFound.load(std::memory_order_relaxed))
    return std::nullopt;
  Probe &probe = hit.probe;
  bool computes =
      probe.info.isPost && probe.info.dependence != record::Dependence::Copy;
  for (size_t value = 0; value < probe.values.size(); ++value) {
    const record::ValueInfo &info = probe.info.values[value];
    bool isOutput = computes && info.isWritten;
    // An input is looked at once, as a loop may read it an element at a time.
    if (!isOutput && (hit.number > 1 || !info.isRead || info.input.empty()))
      continue;
    Specials specials = findSpecials(hit, value);
    if (specials.hasNan)
      return isFound.exchange(true) ? std::nullopt
                                    : std::optional(blame(hit, value));
    if (!isOutput)
      continue;
    if (specials.hasPositiveInfinity || specials.hasNegativeInfinity)
      infinities.add(hit, value, specials);
    if (value >= probe.info.numResults)
      probe.lastWrite = ++numWrites;
  }
  return std::nullopt;
}
