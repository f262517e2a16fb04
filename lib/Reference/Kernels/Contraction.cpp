//===- Contraction.cpp - Runs a sum of products as matrix products --------===//

#include "Reference/Kernels/Abi.h"
#include "Reference/Kernels/Blas.h"
#include "Runtime/Threads.h"
#include "sonde/Runtime/Runtime.h"

#include <algorithm>
#include <vector>

using namespace sonde::runtime;
using namespace sonde::kernels;
using Loop = sonde::kernels::ContractionLoop;

/// Less work than this takes microseconds without BLAS.
static constexpr double kMinBlasWork = 1 << 12;

/// Removes the longest loop that `fits`, or returns one of a single step.
template <typename Predicate>
static Loop takeLongest(std::vector<Loop> &loops, Predicate fits) {
  auto best = loops.end();
  for (auto loop = loops.begin(); loop != loops.end(); ++loop)
    if (fits(*loop) && (best == loops.end() || loop->size > best->size))
      best = loop;
  if (best == loops.end())
    return {1, 0, 0, 0};
  Loop taken = *best;
  loops.erase(best);
  return taken;
}

/// Sums in f64, so the result hardly depends on the order, or on the machine.
template <typename T>
static void addSmallProduct(Matrix<T> lhs, Matrix<T> rhs, Matrix<T> sum) {
  for (int64_t row = 0; row < sum.rows; ++row) {
    for (int64_t column = 0; column < sum.columns; ++column) {
      double total = sum.at(row, column);
      for (int64_t inner = 0; inner < lhs.columns; ++inner)
        total +=
            static_cast<double>(lhs.at(row, inner)) * rhs.at(inner, column);
      sum.at(row, column) = static_cast<T>(total);
    }
  }
}

template <typename T>
static void contract(T *lhs, T *rhs, T *sum, std::vector<Loop> loops) {
  // BLAS does several multiplications in the time of one simple operation.
  double work = 0.25;
  for (const Loop &loop : loops)
    work *= static_cast<double>(loop.size);
  if (work == 0)
    return;
  auto isSummed = [](const Loop &loop) { return loop.sumStride == 0; };
  Loop inner = takeLongest(loops, isSummed);
  Loop rows = takeLongest(loops, [&](const Loop &loop) {
    return !isSummed(loop) && loop.rhsStride == 0;
  });
  Loop columns = takeLongest(loops, [&](const Loop &loop) {
    return !isSummed(loop) && loop.lhsStride == 0;
  });

  // The other loops repeat the product. Those that add to one matrix vary
  // fastest, and stay on one thread.
  std::stable_partition(loops.begin(), loops.end(), isSummed);
  int64_t numBatches = 1, numTerms = 1;
  for (const Loop &loop : loops)
    (isSummed(loop) ? numTerms : numBatches) *= loop.size;

  int64_t numThreads = countThreadsFor(work);
  bool splitsRows = rows.size >= columns.size;
  int64_t length = std::max(rows.size, columns.size);
  int64_t numStrips =
      std::min(length, (numThreads + numBatches - 1) / numBatches);
  auto runStrip = [&](int64_t product, int64_t strip) {
    Matrix<T> a{lhs, rows.size, inner.size, rows.lhsStride, inner.lhsStride};
    Matrix<T> b{rhs, inner.size, columns.size, inner.rhsStride,
                columns.rhsStride};
    Matrix<T> c{sum, rows.size, columns.size, rows.sumStride,
                columns.sumStride};
    auto advance = [&](const Loop &loop, int64_t steps) {
      a.data += steps * loop.lhsStride;
      b.data += steps * loop.rhsStride;
      c.data += steps * loop.sumStride;
    };
    for (const Loop &loop : loops) {
      advance(loop, product % loop.size);
      product /= loop.size;
    }
    int64_t begin = length * strip / numStrips;
    int64_t size = length * (strip + 1) / numStrips - begin;
    advance(splitsRows ? rows : columns, begin);
    if (splitsRows)
      a.rows = c.rows = size;
    else
      b.columns = c.columns = size;
    (work < kMinBlasWork ? addSmallProduct<T> : addProduct<T>)(a, b, c);
  };
  forEachRange(
      numBatches * numStrips, numThreads, [&](int64_t begin, int64_t end) {
        for (int64_t task = begin; task < end; ++task)
          for (int64_t term = 0; term < numTerms; ++term)
            runStrip(task / numStrips * numTerms + term, task % numStrips);
      });
}

/// The entry points that `kernels::kContractF32Symbol` and its twin name.
extern "C" SONDE_API void sonde_contract_f32_v1(float *lhs, float *rhs,
                                                float *sum, const Loop *loops,
                                                int64_t count) {
  contract(lhs, rhs, sum, {loops, loops + count});
}

extern "C" SONDE_API void sonde_contract_f64_v1(double *lhs, double *rhs,
                                                double *sum, const Loop *loops,
                                                int64_t count) {
  contract(lhs, rhs, sum, {loops, loops + count});
}
