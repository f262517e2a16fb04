//===- Strides.h - Where PyTorch would keep each element --------*- C++ -*-===//
//
// Whether `reshape` and `contiguous` copy depends on their input's strides, so
// the lowering works them out as PyTorch does. No buffer ever has them.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_REFERENCE_TRACETOLINALG_STRIDES_H
#define SONDE_REFERENCE_TRACETOLINALG_STRIDES_H

#include "Reference/TraceToLinalg/TensorBuilder.h"

namespace sonde::trace_to_linalg {

/// Returns the sizes, with 2 for each that is dynamic.
Dims getNominalSizes(llvm::ArrayRef<int64_t> shape);
Dims getNominalSizes(llvm::ArrayRef<Scalar> shape);

/// Returns strides without gaps, in the order of `model`, or else row-major.
Dims getDenseStrides(const Dims &sizes, const Dims &model = {});

bool isRowMajor(const Dims &sizes, const Dims &strides);

/// Returns the strides under which `newSizes` see the same elements in the same
/// order, if there are any.
std::optional<Dims> getReshapedStrides(const Dims &sizes, const Dims &strides,
                                       const Dims &newSizes);

} // namespace sonde::trace_to_linalg

#endif // SONDE_REFERENCE_TRACETOLINALG_STRIDES_H
