//===- Scans.cpp - The loops that read every element ----------------------===//

#include "Record/Scans/Scans.h"

#include <algorithm>
#include <cmath>
#include <cstring>

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "Record/Scans/Scans.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sonde::scans::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <typename Signed>
static GreatestBits findGreatest(const Signed *elements, size_t count) {
  using Unsigned = std::make_unsigned_t<Signed>;
  hn::ScalableTag<Signed> tag;
  hn::ScalableTag<Unsigned> unsignedTag;
  auto signedMax = hn::Zero(tag);
  auto unsignedMax = hn::Zero(unsignedTag);
  size_t index = 0, lanes = hn::Lanes(tag);
  for (; index + 2 * lanes <= count; index += 2 * lanes) {
    auto x = hn::LoadU(tag, elements + index),
         y = hn::LoadU(tag, elements + index + lanes);
    signedMax = hn::Max(signedMax, hn::Max(x, y));
    unsignedMax = hn::Max(unsignedMax, hn::Max(hn::BitCast(unsignedTag, x),
                                               hn::BitCast(unsignedTag, y)));
  }
  GreatestBits greatest{0, 0};
  if (index > 0)
    greatest = {hn::GetLane(hn::MaxOfLanes(tag, signedMax)),
                hn::GetLane(hn::MaxOfLanes(unsignedTag, unsignedMax))};
  for (; index < count; ++index) {
    Signed bits;
    std::memcpy(&bits, elements + index, sizeof bits);
    greatest = {
        std::max<int64_t>(greatest.asSigned, bits),
        std::max<uint64_t>(greatest.asUnsigned, static_cast<Unsigned>(bits))};
  }
  return greatest;
}

static GreatestBits scanBits(const void *elements, size_t count, size_t bytes) {
  if (bytes == 4)
    return findGreatest(static_cast<const int32_t *>(elements), count);
  if (bytes == 2)
    return findGreatest(static_cast<const int16_t *>(elements), count);
  return findGreatest(static_cast<const int64_t *>(elements), count);
}

/// Takes two passes over a block, which is exact for any numbers.
static Moments scanDoubles(const double *elements, size_t count) {
  hn::ScalableTag<double> tag;
  size_t lanes = hn::Lanes(tag);
  // The last vector is filled up with NaN, which only the count has to undo.
  HWY_ALIGN double tail[HWY_MAX_BYTES / sizeof(double)];
  size_t whole = count - count % lanes;
  std::fill(std::copy(elements + whole, elements + count, tail), tail + lanes,
            NAN);
  auto getAddress = [&](size_t index) {
    return index < whole ? elements + index : tail;
  };

  Moments block;
  auto infinity = hn::Set(tag, INFINITY);
  auto low = infinity, high = hn::Neg(infinity), sum = hn::Zero(tag);
  // Scaling keeps the sum of numbers near the largest from overflowing.
  auto share = hn::Set(tag, 1.0 / kBlockSize);
  for (size_t index = 0; index < count; index += lanes) {
    auto x = hn::LoadU(tag, getAddress(index));
    auto isFinite = hn::Lt(hn::Abs(x), infinity);
    block.finite += hn::CountTrue(tag, isFinite);
    block.infinities += hn::CountTrue(tag, hn::Eq(hn::Abs(x), infinity));
    block.zeros += hn::CountTrue(tag, hn::Eq(x, hn::Zero(tag)));
    low = hn::Min(low, hn::IfThenElse(isFinite, x, low));
    high = hn::Max(high, hn::IfThenElse(isFinite, x, high));
    sum = hn::MulAdd(hn::IfThenElseZero(isFinite, x), share, sum);
  }
  block.nans = count - block.finite - block.infinities;
  if (block.finite == 0)
    return block;
  block.min = hn::GetLane(hn::MinOfLanes(tag, low));
  block.max = hn::GetLane(hn::MaxOfLanes(tag, high));
  block.mean = std::clamp(hn::GetLane(hn::SumOfLanes(tag, sum)) / block.finite *
                              kBlockSize,
                          block.min, block.max);

  auto mean = hn::Set(tag, block.mean), squares = hn::Zero(tag);
  for (size_t index = 0; index < count; index += lanes) {
    auto x = hn::LoadU(tag, getAddress(index));
    auto distance =
        hn::IfThenElseZero(hn::Lt(hn::Abs(x), infinity), hn::Sub(x, mean));
    squares = hn::MulAdd(distance, distance, squares);
  }
  block.squares = hn::GetLane(hn::SumOfLanes(tag, squares));
  if (block.min == block.max ||
      (std::isfinite(block.squares) && block.squares > 1e-290))
    return block;
  // The squares have overflowed, or underflowed.
  block.squares = 0;
  for (size_t index = 0; index < count; ++index) {
    long double distance =
        static_cast<long double>(elements[index]) - block.mean;
    if (std::isfinite(distance))
      block.squares += distance * distance;
  }
  return block;
}

/// Takes one pass over a whole block, in f32. Distances from `centre` keep the
/// digits of a small spread. Returns false if the block is not of that kind.
static bool scanPlainFloats(const float *elements, float centre,
                            Moments &block) {
  hn::ScalableTag<float> tag;
  hn::ScalableTag<int32_t> countTag;
  size_t lanes = hn::Lanes(tag);
  auto zero = hn::Zero(tag), shift = hn::Set(tag, centre);
  auto low = hn::LoadU(tag, elements), high = low;
  auto sumX = zero, sumY = zero, squaresX = zero, squaresY = zero;
  auto zeros = hn::Zero(countTag);
  for (size_t index = 0; index < kBlockSize; index += 2 * lanes) {
    __builtin_prefetch(elements + index + kBlockSize / 2);
    auto x = hn::LoadU(tag, elements + index),
         y = hn::LoadU(tag, elements + index + lanes);
    low = hn::Min(low, hn::Min(x, y));
    high = hn::Max(high, hn::Max(x, y));
    zeros = hn::Sub(
        zeros, hn::BitCast(countTag, hn::VecFromMask(tag, hn::Eq(x, zero))));
    zeros = hn::Sub(
        zeros, hn::BitCast(countTag, hn::VecFromMask(tag, hn::Eq(y, zero))));
    x = hn::Sub(x, shift);
    y = hn::Sub(y, shift);
    sumX = hn::Add(sumX, x);
    sumY = hn::Add(sumY, y);
    squaresX = hn::MulAdd(x, x, squaresX);
    squaresY = hn::MulAdd(y, y, squaresY);
  }
  double sum = hn::GetLane(hn::SumOfLanes(tag, hn::Add(sumX, sumY)));
  double squares =
      hn::GetLane(hn::SumOfLanes(tag, hn::Add(squaresX, squaresY)));
  block.finite = kBlockSize;
  block.zeros = hn::GetLane(hn::SumOfLanes(countTag, zeros));
  block.min = hn::GetLane(hn::MinOfLanes(tag, low));
  block.max = hn::GetLane(hn::MaxOfLanes(tag, high));
  bool isConstant = block.min == block.max;
  block.mean = isConstant ? block.min : centre + sum / kBlockSize;
  block.squares =
      isConstant ? 0 : std::max(squares - sum * sum / kBlockSize, 0.0);
  // A NaN or an infinity shows in the squares. So does overflow, or underflow.
  return std::isfinite(squares) && (isConstant || squares > 1e-30);
}

static void scanFloats(const float *elements, size_t count, Moments &moments) {
  // The first blocks are exact, and so small values are.
  constexpr int64_t kNumExact = 8 * kBlockSize;
  for (size_t start = 0; start < count; start += kBlockSize) {
    size_t size = std::min(count - start, kBlockSize);
    Moments block;
    if (size < kBlockSize || moments.finite < kNumExact ||
        !scanPlainFloats(elements + start, static_cast<float>(moments.mean),
                         block)) {
      double widened[kBlockSize];
      std::copy_n(elements + start, size, widened);
      block = scanDoubles(widened, size);
    }
    moments.merge(block);
  }
}

} // namespace sonde::scans::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sonde::scans {

HWY_EXPORT(scanBits);
HWY_EXPORT(scanDoubles);
HWY_EXPORT(scanFloats);

GreatestBits findGreatestBits(const void *elements, size_t count,
                              size_t bytes) {
  return HWY_DYNAMIC_DISPATCH(scanBits)(elements, count, bytes);
}

void addMoments(const double *elements, size_t count, Moments &moments) {
  for (size_t start = 0; start < count; start += kBlockSize)
    moments.merge(HWY_DYNAMIC_DISPATCH(scanDoubles)(
        elements + start, std::min(count - start, kBlockSize)));
}

void addMoments(const float *elements, size_t count, Moments &moments) {
  HWY_DYNAMIC_DISPATCH(scanFloats)(elements, count, moments);
}

/// The update of Chan, Golub and LeVeque.
void Moments::merge(const Moments &other) {
  nans += other.nans;
  infinities += other.infinities;
  zeros += other.zeros;
  if (other.finite == 0)
    return;
  min = finite > 0 ? std::min(min, other.min) : other.min;
  max = finite > 0 ? std::max(max, other.max) : other.max;
  double share = static_cast<double>(other.finite) / (finite + other.finite);
  long double distance = static_cast<long double>(other.mean) - mean;
  squares +=
      other.squares + (finite > 0 ? distance * distance * share * finite : 0);
  mean = static_cast<double>(mean + distance * share);
  finite += other.finite;
}

} // namespace sonde::scans
#endif
