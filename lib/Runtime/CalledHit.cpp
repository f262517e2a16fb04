//===- CalledHit.cpp - A hit of a probe that compiled code calls ----------===//

#include "Runtime/CalledHit.h"
#include "Record/Scans/Summarize.h"
#include "Runtime/Threads.h"

#include <algorithm>

using namespace sonde;
using namespace sonde::runtime;

static scans::Specials findSpecials(const SondeHit &call, size_t value) {
  const scans::ElementReader &reader = call.probe.values[value].read;
  if (!reader.type.isFloat())
    return {};
  int64_t count = 0;
  const char *data = call.getContiguous(value, count);
  if (!data)
    return scans::findSpecials(call.getView(value));

  // Where kernels share out their work, each thread scans what it has written.
  int64_t numThreads = areThreadsRunning() ? countThreadsFor(2.0 * count) : 1;
  if (numThreads == 1)
    return reader.findSpecials(data, count);
  std::mutex mutex;
  scans::Specials found;
  forEachRange(count, numThreads, [&](int64_t begin, int64_t end) {
    scans::Specials part =
        reader.findSpecials(data + begin * reader.type.bytes, end - begin);
    std::scoped_lock lock(mutex);
    found |= part;
  });
  return found;
}

std::optional<record::ArrayView> CalledHit::getElements(size_t value) const {
  if (!source.values[value].layout.hasData())
    return std::nullopt;
  return call.getView(value);
}

std::optional<record::Observation> CalledHit::summarize(size_t value) const {
  std::optional<record::ArrayView> array = getElements(value);
  if (!array)
    return std::nullopt;
  return record::Observation{value, array->type, array->shape,
                             scans::summarize(*array), ""};
}

blame::Specials CalledHit::scan(size_t value) const {
  scans::Specials found = findSpecials(call, value);
  if (found.hasNan)
    return {true,
            scans::countSpecials(call.getView(value), /*areNans=*/false) > 0};
  return {false, found.hasPositiveInfinity || found.hasNegativeInfinity};
}

record::Site CalledHit::locate(size_t value, blame::Special special) const {
  record::ArrayView array = call.getView(value);
  bool areNans = special == blame::Special::Nan;
  // Another thread may have changed a buffer since it was scanned.
  std::vector<int64_t> first = scans::findOffsets(array, areNans, 1);
  return {record::Site::Op,
          probe,
          value,
          hit,
          scans::countSpecials(array, areNans),
          array.shape,
          record::unravel(first.empty() ? 0 : first[0], array.shape)};
}

uint64_t CalledHit::hash(size_t value) const {
  return scans::computeHash(call.getView(value));
}

bool CalledHit::isOverwritten(size_t value) const {
  const std::vector<size_t> &written = source.writtenOperands;
  return source.values[value].layout.hasData() &&
         std::any_of(written.begin(), written.end(), [&](size_t other) {
           return call.getView(other).data == call.getView(value).data;
         });
}
