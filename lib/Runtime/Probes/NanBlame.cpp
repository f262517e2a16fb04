//===- NanBlame.cpp - The `nan` probe -------------------------------------===//

#include "Runtime/Probes/NanBlame.h"
#include "Runtime/Kernels/Threads.h"
#include "Runtime/Probes/Blocks.h"

#include <chrono>
#include <cmath>

using namespace sonde;
using namespace sonde::runtime;
using record::Site;

static Specials scan(const SondeHit &hit, size_t value) {
  const Probe::Value &info = hit.probe.values[value];
  Specials found;
  if (!info.read.isFloat())
    return found;
  int64_t count = 0, bytes = info.type.bytes;
  const char *data = hit.getContiguous(value, count);
  if (!data) {
    forEachBlock(hit.getView(value), [&](const char *block, int64_t size) {
      found |= info.read.findSpecials(block, size, bytes);
      return true;
    });
    return found;
  }
  // Where kernels share out their work, each thread scans what it has written.
  int64_t numThreads = areThreadsRunning() ? countThreadsFor(2.0 * count) : 1;
  if (numThreads == 1)
    return info.read.findSpecials(data, count, bytes);
  std::mutex mutex;
  forEachRange(count, numThreads, [&](int64_t begin, int64_t end) {
    Specials part =
        info.read.findSpecials(data + begin * bytes, end - begin, bytes);
    std::scoped_lock lock(mutex);
    found |= part;
  });
  return found;
}

/// Finds the first element that is `special`, and counts them if asked to.
static Site locate(const SondeHit &hit, size_t value, Site::Origin origin,
                   bool Specials::*special, bool counts) {
  record::ArrayView array = hit.getView(value);
  const ElementReader &reader = hit.probe.values[value].read;
  Site site{origin, hit.probe.id, value,      hit.number,
            0,      array.shape,  array.shape};
  int64_t start = 0, first = -1, bytes = array.type->bytes;
  forEachBlock(array, [&](const char *block, int64_t size) {
    for (int64_t index = 0; first < 0 && index < size; ++index) {
      if (index == 0 && !(reader.findSpecials(block, size, bytes).*special))
        break;
      if (reader.findSpecials(block + index * bytes, 1, bytes).*special)
        first = start + index;
    }
    start += size;
    if (counts && first >= 0)
      site.count += reader.countSpecials(block, size, bytes,
                                         special == &Specials::hasNan);
    return counts || first < 0;
  });
  for (size_t dim = site.index.size(); dim-- > 0; first /= array.shape[dim])
    site.index[dim] = first % array.shape[dim];
  return site;
}

static bool Specials::*getInfinity(bool isNegative) {
  return isNegative ? &Specials::hasNegativeInfinity
                    : &Specials::hasPositiveInfinity;
}

/// Returns what `operand` holds that the element of `effect` was computed from.
static Specials scanBehind(const SondeHit &hit, size_t operand,
                           const Site &effect) {
  const ElementReader &reader = hit.probe.values[operand].read;
  if (hit.probe.info.dependence != record::Dependence::Elementwise ||
      !reader.isFloat())
    return scan(hit, operand);
  record::ArrayView array = hit.getView(operand);
  if (array.shape.size() > effect.index.size() || array.countElements() == 0)
    return scan(hit, operand);
  const char *element = array.data;
  const int64_t *position =
      effect.index.data() + effect.index.size() - array.shape.size();
  for (size_t dim = 0; dim < array.shape.size(); ++dim)
    element += position[dim] % array.shape[dim] * array.strides[dim];
  return reader.findSpecials(element, 1, array.type->bytes);
}

/// The op has overwritten an operand that it also writes.
static bool isIntact(const record::ValueInfo &value) {
  return value.isRead && !value.isWritten;
}

std::optional<Site> NanBlame::findOrigin(const SondeHit &hit, size_t value,
                                         bool isNegative) {
  // Where paths meet, the one that ran last is the one that was taken.
  const Probe::Infinity *latest = nullptr;
  for (const Probe *source : hit.probe.values[value].sources) {
    const std::optional<Probe::Infinity> &held = source->infinities[isNegative];
    if (source->holdsInfinity && held &&
        (!latest || held->order > latest->order))
      latest = &*held;
  }
  if (latest)
    return latest->origin;
  if (hit.probe.info.values[value].input.empty())
    return std::nullopt;
  return locate(hit, value, Site::Input, getInfinity(isNegative),
                /*counts=*/true);
}

std::optional<Site> NanBlame::findCause(const SondeHit &hit, const Site &effect,
                                        bool isNegative) {
  const std::vector<record::ValueInfo> &values = hit.probe.info.values;
  // A loop's or a call's result was computed inside it.
  if (!values[effect.value].sources.empty())
    if (std::optional<Site> origin = findOrigin(hit, effect.value, isNegative))
      return origin;
  for (bool sign : {isNegative, !isNegative})
    for (size_t operand = 0; operand < values.size(); ++operand)
      if (isIntact(values[operand]) &&
          scanBehind(hit, operand, effect).*getInfinity(sign))
        if (std::optional<Site> origin = findOrigin(hit, operand, sign))
          return origin;
  return std::nullopt;
}

void NanBlame::traceInfinities(const SondeHit &hit, size_t output,
                               Specials specials) {
  std::scoped_lock lock(mutex);
  std::optional<Probe::Infinity> held[2];
  for (bool isNegative : {false, true}) {
    if (!(specials.*getInfinity(isNegative)))
      continue;
    Site first = locate(hit, output, Site::Op, getInfinity(isNegative),
                        /*counts=*/false);
    std::optional<Site> origin = findCause(hit, first, isNegative);
    held[isNegative] = {origin
                            ? *origin
                            : locate(hit, output, Site::Op,
                                     getInfinity(isNegative), /*counts=*/true),
                        ++numInfinities};
  }
  std::move(std::begin(held), std::end(held), hit.probe.infinities);
  hit.probe.holdsInfinity = true;
}

record::FirstNan NanBlame::blame(const SondeHit &hit, size_t output) {
  const std::vector<record::ValueInfo> &values = hit.probe.info.values;
  int64_t time = std::chrono::nanoseconds(
                     std::chrono::system_clock::now().time_since_epoch())
                     .count();
  for (size_t operand = 0; operand < values.size(); ++operand) {
    if ((isIntact(values[operand]) ||
         (operand == output && !hit.probe.info.isPost)) &&
        scan(hit, operand).hasNan)
      return {
          locate(hit, operand,
                 values[operand].input.empty() ? Site::Unprobed : Site::Input,
                 &Specials::hasNan, /*counts=*/true),
          std::nullopt, time};
  }
  std::scoped_lock lock(mutex);
  Site site = locate(hit, output, Site::Op, &Specials::hasNan, /*counts=*/true);
  return {site, findCause(hit, site, /*isNegative=*/false), time};
}

std::optional<record::FirstNan> NanBlame::observe(const SondeHit &hit) {
  if (isFound.load(std::memory_order_relaxed))
    return std::nullopt;
  Probe &probe = hit.probe;
  bool computes =
      probe.info.isPost && probe.info.dependence != record::Dependence::Copy;
  bool holdsInfinity = false;
  for (size_t value = 0; value < probe.values.size(); ++value) {
    const record::ValueInfo &info = probe.info.values[value];
    bool isOutput = computes && info.isWritten;
    // An input is looked at once, as a loop may read it an element at a time.
    if (!isOutput && (hit.number > 1 || !info.isRead || info.input.empty()))
      continue;
    Specials specials = scan(hit, value);
    if (specials.hasNan)
      return isFound.exchange(true) ? std::nullopt
                                    : std::optional(blame(hit, value));
    if (isOutput &&
        (specials.hasPositiveInfinity || specials.hasNegativeInfinity)) {
      traceInfinities(hit, value, specials);
      holdsInfinity = true;
    }
  }
  if (!holdsInfinity && probe.holdsInfinity.load(std::memory_order_relaxed))
    probe.holdsInfinity = false;
  return std::nullopt;
}
