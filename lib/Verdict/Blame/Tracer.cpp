//===- Tracer.cpp - Follows specials through one op -----------------------===//

#include "Verdict/Blame/Tracer.h"

#include <algorithm>

using namespace sonde;
using namespace sonde::blame;
using record::ElementType;
using record::Site;

static double getSize(const Site &site) {
  double count = 1;
  for (int64_t size : site.shape)
    count *= static_cast<double>(size);
  return count;
}

/// Returns true if an operand has as great a share of specials as `output`.
static bool explain(const Carriers &carriers, const Site &output) {
  return std::any_of(
      carriers.begin(), carriers.end(), [&](const Carrier &carrier) {
        return static_cast<double>(carrier.site.count) * getSize(output) ==
               static_cast<double>(output.count) * getSize(carrier.site);
      });
}

static OriginRef pickAmong(const Carriers &carriers) {
  OriginRef best;
  for (const Carrier &carrier : carriers)
    best = pickOrigin(best, carrier.trail.origin);
  return best;
}

/// Returns true for an op that selects by a mask, or fills in a constant.
bool Tracer::placesInfinities() const {
  if (probe.masks)
    return true;
  bool readsFloats = false;
  for (size_t value = probe.numResults; value < probe.values.size(); ++value) {
    const plan::ValueInfo &info = probe.values[value];
    if (!info.isRead || seen.getKind(value) != ElementType::Float)
      continue;
    bool isConstant = info.sources.empty() && info.input.empty();
    if (isConstant && !seen.isOverwritten(value) &&
        seen.scan(value).hasInfinity)
      return true;
    readsFloats = true;
  }
  return !readsFloats;
}

OriginRef Tracer::blameArrival(Site site, Special special) {
  Origin origin;
  origin.site = std::move(site);
  origin.site.step = seen.step;
  bool isInput = history.mayBeInput(seen.probe, origin.site.value);
  origin.site.origin = isInput ? Site::Input : Site::Unprobed;
  if (special == Special::Nan) {
    origin.operands = seen.copyOperands();
    return newNans.emplace_back(history.addOrigin(std::move(origin)));
  }
  // The op that reads a constant infinity stands for it.
  origin.isPlaced = true;
  return isInput ? history.addOrigin(std::move(origin)) : nullptr;
}

OriginRef Tracer::blameOp(const Site &site, Special special) {
  Origin origin;
  origin.site = site;
  origin.site.step = seen.step;
  if (probe.receives)
    origin.site.origin = Site::OtherRank;
  if (special == Special::Infinity) {
    origin.isPlaced = placesInfinities();
    return history.addOrigin(std::move(origin));
  }
  Carriers infinities = findCarriers(Special::Infinity);
  if (isElementwise())
    for (Carrier &carrier : infinities)
      markElements(carrier);
  origin.cause = isElementwise() ? findBehind(infinities, site.index)
                                 : pickAmong(infinities);
  // An infinity that stays makes the same NaN in each round of a loop.
  OriginRef &last = history.lastMade[seen.probe];
  if (last && last->cause && last->cause == origin.cause)
    return last;
  origin.operands = seen.copyOperands();
  last = history.addOrigin(std::move(origin));
  return newNans.emplace_back(last);
}

std::optional<Carrier> Tracer::findCarrier(size_t value, Special special) {
  if (!seen.scan(value).has(special))
    return std::nullopt;
  Carrier carrier{value, special, seen.locate(value, special),
                  history.recall(seen, value, special)};
  if (!carrier.trail.origin)
    carrier.trail.origin = blameArrival(carrier.site, special);
  if (!carrier.trail.origin)
    return std::nullopt;
  return carrier;
}

Carriers Tracer::findCarriers(Special special) {
  Carriers carriers;
  for (size_t value = 0; value < probe.values.size(); ++value) {
    if (!probe.values[value].isRead)
      continue;
    if (!seen.isOverwritten(value)) {
      if (std::optional<Carrier> carrier = findCarrier(value, special))
        carriers.push_back(std::move(*carrier));
    } else if (!overwritten) {
      // Only the op that wrote the operand before can tell what it held.
      if (OriginRef origin = history.recall(seen, value, special).origin)
        carriers.push_back({value, special, {}, {origin, {}}});
    }
  }
  if (!overwritten)
    return carriers;
  for (const Carrier &kept : *overwritten)
    if (kept.special == special)
      carriers.emplace_back(kept).value += probe.numResults;
  return carriers;
}

Carriers Tracer::keepOverwritten() {
  Carriers carriers;
  for (size_t value = 0; value < probe.values.size(); ++value) {
    if (!probe.values[value].isRead || !seen.isOverwritten(value))
      continue;
    for (Special special : {Special::Nan, Special::Infinity})
      if (std::optional<Carrier> carrier = findCarrier(value, special))
        markElements(carriers.emplace_back(std::move(*carrier)));
  }
  return carriers;
}

void Tracer::markElements(Carrier &carrier) const {
  bool isLost = probe.isPost && seen.isOverwritten(carrier.value);
  if (isLost || !carrier.trail.marks.empty())
    return;
  for (const Place &place : seen.list(carrier.value, carrier.special))
    carrier.trail.marks.push_back({place, carrier.trail.origin});
}

/// Returns the origin of the specials that an elementwise op read for `index`.
OriginRef Tracer::findBehind(const Carriers &carriers,
                             const std::vector<int64_t> &index) const {
  std::optional<size_t> passedOver;
  if (probe.selects)
    if (std::optional<bool> holds = seen.readCondition(probe.numResults, index))
      passedOver = probe.numResults + (*holds ? 2 : 1);
  OriginRef best;
  for (const Carrier &carrier : carriers) {
    if (carrier.value == passedOver)
      continue;
    std::optional<int64_t> offset =
        record::findBroadcastOffset(index, carrier.site.shape);
    best = pickOrigin(best, offset ? carrier.trail.findAt(*offset)
                                   : carrier.trail.origin);
  }
  return best;
}

Trail Tracer::traceElements(const std::vector<Place> &places, Carriers carriers,
                            Site site, Special special) {
  for (Carrier &carrier : carriers)
    markElements(carrier);
  std::vector<Trail::Mark> marks;
  OriginRef own;
  for (const Place &place : places) {
    site.index = record::unravel(place.offset, site.shape);
    OriginRef origin = findBehind(carriers, site.index);
    if (!origin && !own)
      own = blameOp(site, special);
    marks.push_back({place, origin ? origin : own});
  }
  return Trail::fromMarks(std::move(marks));
}

Trail Tracer::trace(size_t output, Special special) {
  // A loop's or a call's result was computed inside it.
  if (output < probe.numResults)
    if (Trail inner = history.recall(seen, output, special); inner.origin)
      return inner;

  Carriers carriers = findCarriers(special);
  OriginRef best = pickAmong(carriers);
  if (best && !isElementwise())
    return {best, {}};
  Site site = seen.locate(output, special);
  if (!best)
    return {blameOp(site, special), {}};

  bool isExplained = explain(carriers, site);
  bool hasOneOrigin = std::all_of(
      carriers.begin(), carriers.end(), [&](const Carrier &carrier) {
        return carrier.trail.origin == best && carrier.trail.marks.empty();
      });
  if (isExplained && hasOneOrigin)
    return {best, {}};
  if (std::vector<Place> places = seen.list(output, special); !places.empty())
    return traceElements(places, std::move(carriers), site, special);
  bool hidesAccident = best->isPlaced && !isExplained && !placesInfinities();
  return {hidesAccident ? blameOp(site, special) : best, {}};
}
