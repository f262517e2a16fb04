//===- Strides.cpp - Where PyTorch would keep each element ----------------===//

#include "Reference/TraceToLinalg/Strides.h"

using namespace mlir;
using namespace sonde::trace_to_linalg;

static constexpr int64_t kNominalSize = 2;

Dims sonde::trace_to_linalg::getNominalSizes(ArrayRef<int64_t> shape) {
  return llvm::map_to_vector<4>(shape, [](int64_t size) {
    return ShapedType::isDynamic(size) ? kNominalSize : size;
  });
}

Dims sonde::trace_to_linalg::getNominalSizes(ArrayRef<Scalar> shape) {
  return llvm::map_to_vector<4>(shape, [](Scalar size) {
    return size.getStatic().value_or(kNominalSize);
  });
}

Dims sonde::trace_to_linalg::getDenseStrides(const Dims &sizes,
                                             const Dims &model) {
  auto order = llvm::to_vector<4>(llvm::seq(sizes.size()));
  if (!model.empty())
    llvm::stable_sort(
        order, [&](size_t lhs, size_t rhs) { return model[lhs] > model[rhs]; });
  Dims strides(sizes.size());
  uint64_t stride = 1;
  for (size_t dim : llvm::reverse(order)) {
    strides[dim] = static_cast<int64_t>(stride);
    stride *= std::max<int64_t>(sizes[dim], 1);
  }
  return strides;
}

bool sonde::trace_to_linalg::isRowMajor(const Dims &sizes,
                                        const Dims &strides) {
  Dims dense = getDenseStrides(sizes);
  return llvm::is_contained(sizes, 0) ||
         llvm::all_of(llvm::seq(sizes.size()), [&](size_t dim) {
           return sizes[dim] == 1 || strides[dim] == dense[dim];
         });
}

std::optional<Dims> sonde::trace_to_linalg::getReshapedStrides(
    const Dims &sizes, const Dims &strides, const Dims &newSizes) {
  // Evenly spaced elements form a run, which no new dimension may leave.
  struct Run {
    int64_t size, stride;
  };
  SmallVector<Run> runs;
  for (auto [size, stride] : llvm::zip_equal(sizes, strides)) {
    if (size == 1)
      continue;
    if (!runs.empty() && runs.back().stride == size * stride)
      runs.back() = {runs.back().size * size, stride};
    else
      runs.push_back({size, stride});
  }
  Dims result(newSizes.size(), 1);
  for (size_t dim = newSizes.size(); dim-- > 0;) {
    int64_t size = newSizes[dim];
    if (size == 1)
      continue;
    if (runs.empty() || size <= 0 || runs.back().size % size != 0)
      return std::nullopt;
    Run &run = runs.back();
    result[dim] = run.stride;
    run = {run.size / size, run.stride * size};
    if (run.size == 1)
      runs.pop_back();
  }
  return result;
}
