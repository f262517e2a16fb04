//===- HitSighting.cpp - Shows the memory of a hit to blame ---------------===//

#include "Runtime/Probes/HitSighting.h"
#include "Runtime/Kernels/Threads.h"
#include "Runtime/Probes/Blocks.h"
#include "Runtime/Probes/Statistics.h"

#include <algorithm>

using namespace sonde;
using namespace sonde::runtime;
using blame::Special;

/// Past this many specials in a value, blame follows it as a whole.
static constexpr size_t kMaxListed = 1 << 18;

static Specials findSpecials(const SondeHit &hit, size_t value) {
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

static const char *getElement(const record::ArrayView &array, int64_t offset) {
  const char *element = array.data;
  for (size_t dim = array.shape.size(); dim-- > 0; offset /= array.shape[dim])
    element += offset % array.shape[dim] * array.strides[dim];
  return element;
}

record::ElementKind HitSighting::getKind(size_t value) const {
  return record::getElementKind(seen.probe.values[value].layout.elementType);
}

blame::Specials HitSighting::scan(size_t value) const {
  Specials found = findSpecials(seen, value);
  if (found.hasNan)
    return {true, count(value, Special::Infinity) > 0};
  return {false, found.hasPositiveInfinity || found.hasNegativeInfinity};
}

int64_t HitSighting::count(size_t value, Special special) const {
  const Probe::Value &info = seen.probe.values[value];
  int64_t total = 0;
  forEachBlock(seen.getView(value), [&](const char *block, int64_t size) {
    total += info.read.countSpecials(block, size, info.type.bytes,
                                     special == Special::Nan);
    return true;
  });
  return total;
}

std::vector<int64_t> HitSighting::findOffsets(size_t value, Special special,
                                              size_t limit) const {
  const Probe::Value &info = seen.probe.values[value];
  int64_t start = 0, bytes = info.type.bytes;
  auto holdsAny = [&](const char *elements, int64_t size) {
    return info.read.countSpecials(elements, size, bytes,
                                   special == Special::Nan) > 0;
  };
  std::vector<int64_t> offsets;
  forEachBlock(seen.getView(value), [&](const char *block, int64_t size) {
    if (holdsAny(block, size))
      for (int64_t index = 0; index < size && offsets.size() < limit; ++index)
        if (holdsAny(block + index * bytes, 1))
          offsets.push_back(start + index);
    start += size;
    return offsets.size() < limit;
  });
  return offsets;
}

record::Site HitSighting::locate(size_t value, Special special) const {
  std::vector<int64_t> shape = seen.getView(value).shape;
  // Another thread may have changed a buffer since it was scanned.
  std::vector<int64_t> first = findOffsets(value, special, 1);
  return {record::Site::Op,
          probe,
          value,
          hit,
          count(value, special),
          shape,
          record::unravel(first.empty() ? 0 : first[0], shape)};
}

uint64_t HitSighting::hash(size_t value) const {
  return computeHash(seen.getView(value));
}

bool HitSighting::isOverwritten(size_t value) const {
  const std::vector<size_t> &written = seen.probe.writtenOperands;
  return seen.probe.values[value].layout.hasData() &&
         std::any_of(written.begin(), written.end(), [&](size_t other) {
           return seen.getView(other).data == seen.getView(value).data;
         });
}

std::vector<blame::Place> HitSighting::list(size_t value,
                                            Special special) const {
  std::vector<blame::Place> places;
  if (count(value, special) > static_cast<int64_t>(kMaxListed))
    return places;
  record::ArrayView array = seen.getView(value);
  for (int64_t offset : findOffsets(value, special, kMaxListed))
    places.push_back(
        {offset, reinterpret_cast<uintptr_t>(getElement(array, offset))});
  return places;
}

std::optional<bool>
HitSighting::readCondition(size_t value,
                           const std::vector<int64_t> &index) const {
  if (getKind(value) != record::ElementKind::Boolean)
    return std::nullopt;
  record::ArrayView array = seen.getView(value);
  std::optional<int64_t> offset =
      record::findBroadcastOffset(index, array.shape);
  if (!offset)
    return std::nullopt;
  return (*getElement(array, *offset) & 1) != 0;
}

blame::Operands HitSighting::copyOperands() const {
  const Probe &info = seen.probe;
  blame::Operands operands;
  for (size_t value = info.info.numResults; value < info.values.size();
       ++value) {
    bool isLost = info.info.isPost && info.info.values[value].isRead &&
                  isOverwritten(value);
    operands.emplace_back();
    if (!isLost && !info.values[value].type.numpy.empty())
      operands.back() = record::Array::copy(seen.getView(value));
  }
  return operands;
}
