//===- Descriptors.h - Arrays as compiled code takes them -------*- C++ -*-===//

#ifndef SONDE_REFERENCE_LAUNCH_DESCRIPTORS_H
#define SONDE_REFERENCE_LAUNCH_DESCRIPTORS_H

#include "Reference/Launch/Signature.h"

namespace sonde::launch {

/// The words of MLIR's memref descriptors: two pointers, an offset, the sizes
/// and the strides.
using Descriptors = std::vector<intptr_t>;

Descriptors describe(const record::Array &array);

/// Returns room for the descriptors of `results`, one after another.
Descriptors reserveResults(const std::vector<Port> &results);

/// Copies the array that `words` begin with, and moves past its descriptor.
record::Array takeResult(const intptr_t *&words, const Port &result);

/// Fixes the bits that LLVM leaves open in what compiled code has written.
/// Returns true if that holds a NaN.
bool canonicalize(record::Array &array);

} // namespace sonde::launch

#endif // SONDE_REFERENCE_LAUNCH_DESCRIPTORS_H
