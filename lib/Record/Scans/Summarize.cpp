//===- Summarize.cpp - Looks at all the elements of an array --------------===//

#include "Record/Scans/Summarize.h"
#include "Record/Scans/Blocks.h"

#include <cmath>
#include <memory>
// It turns each XXH3 call into one that uses the processor's widest vectors.
#include <xxh_x86dispatch.h>

using namespace sonde;

namespace {
class Hasher {
public:
  Hasher() { XXH3_64bits_reset(state.get()); }

  void add(const char *bytes, size_t size) {
    XXH3_64bits_update(state.get(), bytes, size);
  }
  uint64_t finish() const { return XXH3_64bits_digest(state.get()); }

private:
  std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state{
      XXH3_createState(), XXH3_freeState};
};
} // namespace

static std::optional<int64_t> findFirst(const record::ArrayView &array,
                                        bool areNans) {
  // Another thread may have changed a buffer since it was scanned.
  std::vector<int64_t> offsets = scans::findOffsets(array, areNans, 1);
  return offsets.empty() ? 0 : offsets[0];
}

record::Summary scans::summarize(const record::ArrayView &array) {
  ElementReader reader(*array.type);
  Hasher hasher;
  Moments moments;
  forEachBlock(array, [&](const char *block, int64_t count) {
    if (float narrow[kBlockSize];
        const float *floats = reader.readFloats(block, count, narrow)) {
      addMoments(floats, count, moments);
    } else {
      double wide[kBlockSize];
      reader.readMagnitudes(block, count, wide);
      addMoments(wide, count, moments);
    }
    hasher.add(block, count * array.type->bytes);
    return true;
  });

  record::Summary summary;
  summary.elements = array.countElements();
  summary.nans = moments.nans;
  summary.infinities = moments.infinities;
  summary.zeros = moments.zeros;
  summary.min = moments.min;
  summary.max = moments.max;
  summary.mean = moments.mean;
  summary.deviation = static_cast<double>(
      std::sqrt(moments.squares / std::max<int64_t>(moments.finite, 1)));
  summary.hash = hasher.finish();
  summary.hashKind = record::Summary::Xxh3;
  if (summary.nans > 0)
    summary.nanOffset = findFirst(array, /*areNans=*/true);
  if (summary.infinities > 0)
    summary.infinityOffset = findFirst(array, /*areNans=*/false);
  return summary;
}

uint64_t scans::computeHash(const record::ArrayView &array) {
  Hasher hasher;
  forEachBlock(array, [&](const char *block, int64_t count) {
    hasher.add(block, count * array.type->bytes);
    return true;
  });
  return hasher.finish();
}

scans::Specials scans::findSpecials(const record::ArrayView &array) {
  ElementReader reader(*array.type);
  Specials found;
  forEachBlock(array, [&](const char *block, int64_t count) {
    found |= reader.findSpecials(block, count);
    return true;
  });
  return found;
}

int64_t scans::countSpecials(const record::ArrayView &array, bool areNans) {
  ElementReader reader(*array.type);
  int64_t total = 0;
  forEachBlock(array, [&](const char *block, int64_t count) {
    total += reader.countSpecials(block, count, areNans);
    return true;
  });
  return total;
}

std::vector<int64_t> scans::findOffsets(const record::ArrayView &array,
                                        bool areNans, size_t limit) {
  ElementReader reader(*array.type);
  std::vector<int64_t> offsets;
  int64_t start = 0;
  forEachBlock(array, [&](const char *block, int64_t count) {
    if (reader.countSpecials(block, count, areNans) > 0)
      for (int64_t index = 0; index < count && offsets.size() < limit; ++index)
        if (reader.countSpecials(block + index * array.type->bytes, 1, areNans))
          offsets.push_back(start + index);
    start += count;
    return offsets.size() < limit;
  });
  return offsets;
}
