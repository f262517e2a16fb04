//===- Compare.cpp - Measures how far apart two values are ----------------===//

#include "Verdict/Diff/Compare.h"
#include "Record/Scans/Scans.h"
#include "Record/Scans/Summarize.h"
#include "llvm/ADT/STLExtras.h"

#include <cstring>

using namespace llvm;
using namespace sonde;
using namespace sonde::diff;
using scans::kBlockSize;

record::Summary diff::summarize(const Dump &dump,
                                const record::Observation &seen) {
  return scans::summarize(
      record::ArrayView::getRowMajor(*seen.type, dump.getBytes(0), seen.shape));
}

static double getDistance(double first, double second) {
  if (first == second || (std::isnan(first) && std::isnan(second)))
    return 0;
  return std::isfinite(first) && std::isfinite(second)
             ? std::abs(first - second)
             : INFINITY;
}

namespace {
/// Keeps the worst of some pairs of numbers, and counts those that are out.
struct ErrorTally {
  /// Returns true if this pair is the worst so far.
  bool add(double first, double second, double distance, double allowed) {
    if (distance == 0)
      return false;
    double size = std::isfinite(first) ? std::abs(first) : 0;
    bool isOut = distance > allowed + relative * size;
    result.count += isOut;
    result.absolute = std::max(result.absolute, distance);
    result.error.relative = std::max(result.error.relative, distance / size);
    if (std::pair(isOut, distance) <= worst)
      return false;
    worst = {isOut, distance};
    result.first = first;
    result.second = second;
    return true;
  }

  Comparison &result;
  double relative;
  std::pair<bool, double> worst = {false, 0};
};
} // namespace

static void compareElements(const Compared &first, const Compared &second,
                            const Magnitude &size, Tolerance tolerance,
                            Comparison &result) {
  const record::ElementType &type = *first.seen.type;
  bool areIntegers = !type.isFloat() && !second.seen.type->isFloat();
  // A double does not hold all the digits of a large integer.
  bool comparesBytes =
      areIntegers && &type == second.seen.type && type.bits > 32;
  auto haveSameBytes = [&](int64_t position) {
    return std::memcmp(first.dump->getBytes(first.layout.locate(position)),
                       second.dump->getBytes(second.layout.locate(position)),
                       type.bytes) == 0;
  };
  ErrorTally tally{result, tolerance.relative};
  double allowed = tolerance.getAbsolute(size.typical), squares = 0;
  double lhs[kBlockSize], rhs[kBlockSize];
  int64_t total = first.dump->count(first.layout);
  for (int64_t start = 0, count = 0; start < total; start += count) {
    count = std::min<int64_t>(kBlockSize, total - start);
    first.dump->read(first.layout, start, count, lhs);
    second.dump->read(second.layout, start, count, rhs);
    for (int64_t index = 0; index < count; ++index) {
      double distance = getDistance(lhs[index], rhs[index]);
      if (distance == 0 && comparesBytes && !haveSameBytes(start + index))
        distance = 1;
      if (distance == 0)
        continue;
      if (tally.add(lhs[index], rhs[index], distance, allowed))
        result.position = start + index;
      if (distance > kNoDigits * std::abs(lhs[index])) {
        result.lostShare += 1 / static_cast<double>(total);
        result.lostPosition = start + index;
      }
      double share = areIntegers ? 1 : distance / size.getUnit(lhs[index]);
      squares += share * share;
      result.error.peak = std::max(result.error.peak, share);
    }
  }
  if (result.absolute == 0) {
    result.outcome = Comparison::Identical;
    return;
  }
  result.error.overall = std::sqrt(squares / static_cast<double>(total));
  result.outcome = result.count > 0 ? Comparison::Different : Comparison::Close;
  result.index = record::unravel(second.layout.locate(result.position) /
                                     (type.isComplex() ? 2 : 1),
                                 second.seen.shape);
}

static void compareStatistics(const record::Observation &firstSeen,
                              const record::Observation &secondSeen,
                              const Magnitude &size, Tolerance tolerance,
                              Comparison &result) {
  using record::Summary;
  const Summary &first = *firstSeen.summary, &second = *secondSeen.summary;
  result.basis = Comparison::Statistics;
  ErrorTally tally{result, tolerance.relative};
  double allowed = tolerance.getAbsolute(size.typical);
  // Another back end has added up its sums in another order, and maybe in
  // `f32`.
  bool areOurs =
      first.hashKind == Summary::Xxh3 && second.hashKind == Summary::Xxh3;
  double whole = std::hypot(first.mean, first.deviation);
  double slack = areOurs ? 0 : 1e-5 * whole;
  auto add = [&](const char *name, double lhs, double rhs, double distance,
                 double extra) {
    if (tally.add(lhs, rhs, distance, allowed + extra))
      result.statistic = name;
    return distance > extra ? (distance - extra) / std::max(whole, size.typical)
                            : 0;
  };
  Deviation &error = result.error;
  for (auto [name, field] : {std::pair("NaN count", &Summary::nans),
                             {"infinity count", &Summary::infinities}})
    if (first.*field != second.*field)
      error.overall = add(name, static_cast<double>(first.*field),
                          static_cast<double>(second.*field), INFINITY, 0);
  // No element can have moved by less than these.
  for (auto [name, field] :
       {std::pair("min", &Summary::min), {"max", &Summary::max}})
    error.peak =
        std::max(error.peak, add(name, first.*field, second.*field,
                                 getDistance(first.*field, second.*field), 0));
  // Nor can the elements as a whole.
  tally.relative = 0;
  allowed += tolerance.relative * whole;
  for (auto [name, field] :
       {std::pair("mean", &Summary::mean), {"std", &Summary::deviation}})
    error.overall = std::max(
        error.overall, add(name, first.*field, second.*field,
                           getDistance(first.*field, second.*field), slack));

  bool mustBeSame = firstSeen.type == secondSeen.type &&
                    first.hasHashLike(second) && tolerance.relative == 0 &&
                    tolerance.absolute == 0;
  if (result.absolute == 0)
    result.statistic = "hash";
  result.outcome = result.count > 0 || mustBeSame ? Comparison::Different
                                                  : Comparison::Undecided;
  result.count = 0;
}

bool diff::haveSameHash(const record::Observation &first,
                        const record::Observation &second) {
  return first.summary && second.summary && first.type == second.type &&
         first.summary->hasHashLike(*second.summary) &&
         first.summary->hash == second.summary->hash;
}

bool diff::haveSameSizes(const record::Observation &first,
                         const record::Observation &second) {
  auto isKept = [](int64_t size) { return size != 1; };
  return equal(make_filter_range(first.shape, isKept),
               make_filter_range(second.shape, isKept));
}

static std::optional<int64_t> countElements(const Compared &value) {
  return value.layout.isPlain() ? record::countElements(value.seen.shape)
                                : product_of(value.layout.sizes);
}

Comparison diff::compare(const Compared &first, const Compared &second,
                         const Magnitude &size, Tolerance tolerance) {
  const record::Observation &lhs = first.seen, &rhs = second.seen;
  bool arePlain = first.layout.isPlain() && second.layout.isPlain();
  Comparison result;
  if (countElements(first) != countElements(second) ||
      lhs.type->isComplex() != rhs.type->isComplex()) {
    result.outcome = Comparison::Different;
    result.basis = Comparison::Shapes;
    result.absolute = INFINITY;
    result.error = {INFINITY, INFINITY, INFINITY};
  } else if (arePlain && haveSameHash(lhs, rhs)) {
    result.outcome = Comparison::Identical;
  } else if (first.dump && second.dump) {
    compareElements(first, second, size, tolerance, result);
  } else if (lhs.summary && rhs.summary) {
    compareStatistics(lhs, rhs, size, tolerance, result);
  }
  return result;
}

Comparison diff::compareAlone(const Compared &first, const Compared &second,
                              ToleranceRules &rules) {
  double allowed = std::max(getHalfPrecision(first.seen.type),
                            getHalfPrecision(second.seen.type));
  Tolerance tolerance = rules.apply(Tolerance::derive(allowed), {});
  Magnitude size = Magnitude::measure(*first.dump);
  Comparison result = compare(first, second, size, tolerance);
  // In a narrow type, the rounding of a few elements in many comes near that.
  if (result.outcome == Comparison::Different && !tolerance.isChosen &&
      first.seen.type->bits < 32 && result.error.overall <= allowed / 2 &&
      result.error.peak <= 4 * allowed)
    result.outcome = Comparison::Close;
  if (!haveSameSizes(first.seen, second.seen)) {
    result.outcome = Comparison::Different;
    result.basis = Comparison::Shapes;
  }
  return result;
}
