//===- Infinities.cpp - Follows infinities to their origins ---------------===//

#include "Runtime/Probes/Infinities.h"
#include "Runtime/Probes/Statistics.h"

#include <algorithm>
#include <map>

using namespace sonde;
using namespace sonde::runtime;
using record::Site;
using Origin = Probe::Origin;

static Special getInfinity(bool isNegative) {
  return isNegative ? &Specials::hasNegativeInfinity
                    : &Specials::hasPositiveInfinity;
}

static bool isElementwise(const SondeHit &hit) {
  return hit.probe.info.dependence == record::Dependence::Elementwise;
}

static bool isFloatOperand(const SondeHit &hit, size_t value) {
  return hit.probe.info.values[value].isRead &&
         hit.probe.values[value].read.isFloat();
}

/// Returns the element of `operand` that an elementwise op read for `effect`,
/// or null.
static const char *findElement(const SondeHit &hit, size_t operand,
                               const Site &effect) {
  record::ArrayView array = hit.getView(operand);
  if (!isElementwise(hit) || array.shape.size() > effect.index.size() ||
      array.countElements() == 0)
    return nullptr;
  const char *element = array.data;
  const int64_t *position =
      effect.index.data() + effect.index.size() - array.shape.size();
  for (size_t dim = 0; dim < array.shape.size(); ++dim)
    element += position[dim] % array.shape[dim] * array.strides[dim];
  return element;
}

/// Returns true if the op is a `where` that took its other operand there.
static bool isPassedOver(const SondeHit &hit, size_t operand,
                         const Site &effect) {
  size_t condition = hit.probe.info.numResults;
  if (hit.probe.values.size() < condition + 3 ||
      hit.probe.values[condition].type.name != "i1")
    return false;
  const char *holds = findElement(hit, condition, effect);
  return holds && operand == condition + (*holds & 1 ? 2 : 1);
}

/// Returns true for an op that selects by a mask, or fills in a constant.
static bool placesInfinities(const SondeHit &hit) {
  bool readsFloats = false;
  for (size_t value = hit.probe.info.numResults;
       value < hit.probe.values.size(); ++value) {
    if (hit.probe.values[value].type.name == "i1")
      return true;
    readsFloats |= isFloatOperand(hit, value);
  }
  return !readsFloats;
}

/// Returns the origin that the value's sources remember. Where paths meet, the
/// one that was taken has the same content, or else it ran last.
static const Origin *recall(const SondeHit &hit, size_t value,
                            bool isNegative) {
  const std::vector<const Probe *> &sources = hit.probe.values[value].sources;
  uint64_t hash = sources.size() > 1 ? computeHash(hit.getView(value)) : 0;
  auto getRank = [&](const Probe *source) {
    const std::optional<Probe::Infinity> &held = source->infinities[isNegative];
    return held ? std::pair(held->hash == hash, held->order)
                : std::pair(false, uint64_t(0));
  };
  auto best = std::max_element(sources.begin(), sources.end(),
                               [&](const Probe *lhs, const Probe *rhs) {
                                 return getRank(lhs) < getRank(rhs);
                               });
  return best != sources.end() && (*best)->infinities[isNegative]
             ? &(*best)->infinities[isNegative]->origin
             : nullptr;
}

/// What an op has overwritten is known only from the op that wrote it before.
static const Origin *recallOverwritten(const SondeHit &hit, size_t operand,
                                       bool isNegative) {
  const Probe *last = nullptr;
  for (const Probe *source : hit.probe.values[operand].sources)
    if (!last || source->lastWrite > last->lastWrite)
      last = source;
  if (!last)
    return nullptr;
  const std::optional<Probe::Infinity> &held = last->infinities[isNegative];
  // This hit is not yet among the writes.
  uint64_t lastHit = last == &hit.probe ? hit.number - 1 : last->numHits.load();
  return held && held->hit == lastHit ? &held->origin : nullptr;
}

namespace {
/// Looks among the operands of one hit, and asks each for its origin once.
class OriginFinder {
public:
  explicit OriginFinder(const SondeHit &hit) : hit(hit) {}

  /// Returns nothing if no operand has an infinity behind `effect`.
  std::optional<Origin> findBehind(const Site &effect, bool isNegative);
  /// Returns true if `output` may hold an infinity that no op placed.
  bool suspectsAccident(size_t output);

private:
  const std::optional<Origin> &getOrigin(size_t value, bool isNegative);
  bool isBehind(size_t operand, const Site &effect, bool isNegative) const;

  const SondeHit &hit;
  std::map<std::pair<size_t, bool>, std::optional<Origin>> origins;
};
} // namespace

const std::optional<Origin> &OriginFinder::getOrigin(size_t value,
                                                     bool isNegative) {
  auto [entry, isNew] = origins.try_emplace({value, isNegative});
  std::optional<Origin> &origin = entry->second;
  if (!isNew)
    return origin;
  bool isIntact = !isOverwritten(hit, value);
  if (const Origin *known = isIntact
                                ? recall(hit, value, isNegative)
                                : recallOverwritten(hit, value, isNegative)) {
    origin = *known;
  } else if (isIntact && mayBeInput(hit, value)) {
    if (std::optional<Site> site =
            locate(hit, value, getInfinity(isNegative))) {
      site->origin = Site::Input;
      site->count = countSpecials(hit, value, getInfinity(isNegative));
      origin = {*site, /*isPlaced=*/true};
    }
  }
  return origin;
}

bool OriginFinder::isBehind(size_t operand, const Site &effect,
                            bool isNegative) const {
  if (!isFloatOperand(hit, operand) || isPassedOver(hit, operand, effect))
    return false;
  if (isOverwritten(hit, operand))
    return true;
  const Probe::Value &info = hit.probe.values[operand];
  const char *element = findElement(hit, operand, effect);
  return (element ? info.read.findSpecials(element, 1, info.type.bytes)
                  : findSpecials(hit, operand)).*
         getInfinity(isNegative);
}

std::optional<Origin> OriginFinder::findBehind(const Site &effect,
                                               bool isNegative) {
  // A loop's or a call's result was computed inside it.
  if (effect.value < hit.probe.info.numResults &&
      !hit.probe.values[effect.value].sources.empty())
    if (const std::optional<Origin> &origin =
            getOrigin(effect.value, isNegative))
      return origin;
  std::optional<Origin> best;
  for (bool sign : {isNegative, !isNegative})
    for (size_t operand = 0; operand < hit.probe.values.size(); ++operand)
      if ((!best || best->isPlaced) && isBehind(operand, effect, sign))
        if (const std::optional<Origin> &origin = getOrigin(operand, sign);
            origin && (!best || !origin->isPlaced))
          best = origin;
  return best;
}

bool OriginFinder::suspectsAccident(size_t output) {
  if (!isElementwise(hit))
    return false;
  int64_t passedOn = 0, size = hit.getView(output).countElements();
  for (size_t operand = 0; operand < hit.probe.values.size(); ++operand) {
    if (!isFloatOperand(hit, operand) || isOverwritten(hit, operand))
      continue;
    Specials specials = findSpecials(hit, operand);
    if (!specials.hasPositiveInfinity && !specials.hasNegativeInfinity)
      continue;
    for (bool sign : {false, true})
      if (specials.*getInfinity(sign))
        if (const std::optional<Origin> &origin = getOrigin(operand, sign);
            origin && !origin->isPlaced)
          return true;
    passedOn =
        std::max(passedOn, countSpecials(hit, operand, getInfinity(false)) *
                               (size / hit.getView(operand).countElements()));
  }
  return !placesInfinities(hit) &&
         countSpecials(hit, output, getInfinity(false)) > passedOn;
}

static std::optional<Origin> findOrigin(const SondeHit &hit, size_t output,
                                        bool isNegative) {
  OriginFinder finder(hit);
  std::optional<Origin> best;
  auto examine = [&](const Site &site) {
    Origin origin = finder.findBehind(site, isNegative)
                        .value_or(Origin{site, placesInfinities(hit)});
    bool isFirst = !best;
    if (isFirst || !origin.isPlaced)
      best = origin;
    return !origin.isPlaced || (isFirst && !finder.suspectsAccident(output));
  };
  locate(hit, output, getInfinity(isNegative), examine);
  if (best && best->site.count == 0)
    best->site.count = countSpecials(hit, output, getInfinity(isNegative));
  return best;
}

void InfinityTracker::add(const SondeHit &hit, size_t output,
                          Specials specials) {
  std::scoped_lock lock(mutex);
  uint64_t hash =
      hit.probe.meetsOtherPaths ? computeHash(hit.getView(output)) : 0;
  std::optional<Origin> found[2];
  for (bool isNegative : {false, true})
    if (specials.*getInfinity(isNegative))
      found[isNegative] = findOrigin(hit, output, isNegative);
  for (bool isNegative : {false, true})
    if (found[isNegative])
      hit.probe.infinities[isNegative] = {*found[isNegative], hit.number, hash,
                                          ++numAdded};
}

std::optional<Site> InfinityTracker::findCause(const SondeHit &hit,
                                               const Site &effect) {
  std::scoped_lock lock(mutex);
  std::optional<Origin> origin =
      OriginFinder(hit).findBehind(effect, /*isNegative=*/false);
  return origin ? std::optional(origin->site) : std::nullopt;
}
