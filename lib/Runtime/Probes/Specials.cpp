//===- Specials.cpp - Finds NaNs and infinities in a hit's values ---------===//

#include "Runtime/Probes/Specials.h"
#include "Runtime/Kernels/Threads.h"
#include "Runtime/Probes/Blocks.h"

#include <algorithm>

using namespace sonde;
using namespace sonde::runtime;
using record::Site;

Specials runtime::findSpecials(const SondeHit &hit, size_t value) {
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

int64_t runtime::countSpecials(const SondeHit &hit, size_t value,
                               Special special) {
  const Probe::Value &info = hit.probe.values[value];
  int64_t count = 0;
  forEachBlock(hit.getView(value), [&](const char *block, int64_t size) {
    count += info.read.countSpecials(block, size, info.type.bytes,
                                     special == &Specials::hasNan);
    return true;
  });
  return count;
}

std::optional<Site>
runtime::locate(const SondeHit &hit, size_t value, Special special,
                const std::function<bool(const Site &)> &accept) {
  record::ArrayView array = hit.getView(value);
  const ElementReader &reader = hit.probe.values[value].read;
  Site site{Site::Op, hit.probe.id, value, hit.number, 0, array.shape, {}};
  int64_t start = 0, bytes = array.type->bytes;
  bool isFound = false;
  forEachBlock(array, [&](const char *block, int64_t size) {
    bool hasAny = reader.findSpecials(block, size, bytes).*special;
    for (int64_t index = 0; hasAny && !isFound && index < size; ++index) {
      if (!(reader.findSpecials(block + index * bytes, 1, bytes).*special))
        continue;
      site.index = record::unravel(start + index, array.shape);
      isFound = !accept || accept(site);
    }
    start += size;
    return !isFound;
  });
  return isFound ? std::optional(site) : std::nullopt;
}

bool runtime::isOverwritten(const SondeHit &hit, size_t operand) {
  const Probe &probe = hit.probe;
  if (!probe.info.isPost || !probe.values[operand].layout.hasData())
    return false;
  return std::any_of(probe.writtenOperands.begin(), probe.writtenOperands.end(),
                     [&](size_t other) {
                       return hit.getView(other).data ==
                              hit.getView(operand).data;
                     });
}

bool runtime::mayBeInput(const SondeHit &hit, size_t operand) {
  const std::vector<const Probe *> &sources = hit.probe.values[operand].sources;
  return !hit.probe.info.values[operand].input.empty() &&
         std::all_of(sources.begin(), sources.end(),
                     std::mem_fn(&Probe::isSelected));
}
