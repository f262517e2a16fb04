//===- Statistics.cpp - The `stats` probe ---------------------------------===//

#include "Runtime/Probes/Statistics.h"
#include "Record/RunFolder.h"
#include "Runtime/Probes/Blocks.h"

#include <cmath>
#include <iomanip>
#include <sstream>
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

static void print(std::ostream &os, const record::Observation &seen) {
  os << record::describeShape(seen.dtype, seen.shape);
  const record::Statistics &statistics = *seen.statistics;
  // An integer keeps its digits.
  os.precision(seen.dtype.find('f') == std::string::npos ? 15 : 6);
  bool isComplex = seen.dtype.rfind("complex", 0) == 0;
  if (statistics.elements == 1 && statistics.countFinite() == 1 && !isComplex) {
    os << " = " << statistics.min;
    return;
  }
  if (statistics.countFinite() > 0)
    os << (isComplex ? " magnitudes" : "") << " min " << statistics.min
       << ", max " << statistics.max << std::setprecision(6) << ", mean "
       << statistics.mean << ", std " << statistics.deviation << ',';
  os << " nan " << statistics.nans << ", inf " << statistics.infinities
     << ", zero " << statistics.zeros << ", hash "
     << record::formatHash(statistics.hash);
}

std::string runtime::describeStatistics(
    const record::ProbeInfo &probe,
    const std::vector<record::Observation> &observations) {
  std::ostringstream os;
  for (const record::Observation &seen : observations) {
    if (os.tellp() > 0)
      os << '\n';
    if (const std::string &name = probe.values[seen.value].variable;
        !name.empty())
      os << name << ": ";
    print(os, seen);
  }
  return observations.empty() ? "no data" : os.str();
}
