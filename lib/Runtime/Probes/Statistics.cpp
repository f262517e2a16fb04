//===- Statistics.cpp - The `stats` probe ---------------------------------===//

#include "Runtime/Probes/Statistics.h"
#include "Runtime/Probes/Blocks.h"

#include <cmath>
#define XXH_INLINE_ALL
#include <xxhash.h>

using namespace sonde;

record::Statistics runtime::computeStatistics(const record::ArrayView &array,
                                              const ElementReader &reader) {
  XXH3_state_t hash;
  XXH3_64bits_reset(&hash);
  Moments moments;
  forEachBlock(array, [&](const char *block, int64_t count) {
    if (float narrow[kBlockSize];
        const float *floats = reader.readFloats(block, count, narrow)) {
      addMoments(floats, count, moments);
    } else {
      double wide[kBlockSize];
      reader.readMagnitudes(block, count, array.type->bytes, wide);
      addMoments(wide, count, moments);
    }
    XXH3_64bits_update(&hash, block, count * array.type->bytes);
    return true;
  });
  return {array.countElements(),
          moments.nans,
          moments.infinities,
          moments.zeros,
          moments.min,
          moments.max,
          moments.mean,
          std::sqrt(moments.squares / std::max<int64_t>(moments.finite, 1)),
          XXH3_64bits_digest(&hash)};
}

uint64_t runtime::computeHash(const record::ArrayView &array) {
  XXH3_state_t hash;
  XXH3_64bits_reset(&hash);
  forEachBlock(array, [&](const char *block, int64_t count) {
    return XXH3_64bits_update(&hash, block, count * array.type->bytes) ==
           XXH_OK;
  });
  return XXH3_64bits_digest(&hash);
}
