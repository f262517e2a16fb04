//===- Magnitude.cpp - How large a value's elements are -------------------===//

#include "Verdict/Diff/Magnitude.h"
#include "Record/Scans/Scans.h"
#include "llvm/ADT/bit.h"

#include <array>

using namespace llvm;
using namespace sonde;
using namespace sonde::diff;

namespace {
/// The elements that share the exponent of a double.
struct Binade {
  int64_t count = 0;
  /// Of the significands, which lie from 1 to 2.
  double squares = 0;
};
} // namespace

static constexpr int kFractionBits = 52, kBias = 1023, kNumBinades = 2048;
/// Elements are far if so many binades lie between them and the next. No spread
/// of ordinary numbers leaves such a gap below its top.
static constexpr int kGap = 5;

static std::vector<Binade> countByBinade(const Dump &dump) {
  constexpr uint64_t kFraction = (uint64_t(1) << kFractionBits) - 1;
  constexpr uint64_t kOne = uint64_t(kBias) << kFractionBits;
  std::vector<Binade> binades(kNumBinades);
  double numbers[scans::kBlockSize];
  for (int64_t start = 0, size = 0; start < dump.count(); start += size) {
    size = std::min<int64_t>(scans::kBlockSize, dump.count() - start);
    dump.read({}, start, size, numbers);
    for (double number : ArrayRef(numbers, size)) {
      auto bits = bit_cast<uint64_t>(number);
      Binade &binade = binades[(bits >> kFractionBits) % kNumBinades];
      auto significand = bit_cast<double>((bits & kFraction) | kOne);
      ++binade.count;
      binade.squares += significand * significand;
    }
  }
  return binades;
}

Magnitude Magnitude::measure(const Dump &dump) {
  // The first binade holds the zeros, and the last what is not finite.
  std::vector<Binade> binades = countByBinade(dump);
  SmallVector<int> used;
  for (int index = 1; index + 1 < kNumBinades; ++index)
    if (binades[index].count > 0)
      used.push_back(index);
  Magnitude size;
  if (used.empty())
    return size;
  size.least = std::ldexp(1, used.front() - kBias);
  size.isLevel = used.back() - used.front() <= 1;
  for (;;) {
    // Numbers that are alike may lie on both sides of a power of two.
    auto *top = lower_bound(used, used.back() - 1);
    if (top == used.begin() || *top - *std::prev(top) < kGap)
      break;
    size.farFrom = std::ldexp(1, *top - kBias - 1);
    used.erase(top, used.end());
  }

  int64_t count = binades[0].count;
  double squares = 0;
  for (int index : used) {
    count += binades[index].count;
    squares += std::ldexp(binades[index].squares, 2 * (index - used.back()));
  }
  size.typical = std::ldexp(std::sqrt(squares / static_cast<double>(count)),
                            used.back() - kBias);
  size.largest = std::ldexp(1.5, used.back() - kBias);
  return size;
}

Magnitude Magnitude::estimate(const record::Summary &summary) {
  Magnitude size;
  if (summary.countFinite() <= 0)
    return size;
  size.typical = std::hypot(summary.mean, summary.deviation);
  size.largest = std::max(std::abs(summary.min), std::abs(summary.max));
  size.least = summary.min * summary.max > 0
                   ? std::min(std::abs(summary.min), std::abs(summary.max))
                   : size.typical / static_cast<double>(summary.countFinite());
  return size;
}
