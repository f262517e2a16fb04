//===- Descriptors.h - Passes arrays to and from compiled code --*- C++ -*-===//

#ifndef SONDE_EXECUTION_DESCRIPTORS_H
#define SONDE_EXECUTION_DESCRIPTORS_H

#include "Execution/Entry.h"

namespace sonde {

/// The words of MLIR's memref descriptors: two pointers, an offset, the sizes
/// and the strides.
using Descriptors = std::vector<intptr_t>;

Descriptors describe(const record::Array &array);

/// Returns room for the descriptors of `results`, one after another.
Descriptors reserveResults(llvm::ArrayRef<Port> results);

/// Copies the array that `words` begin with, and drops its descriptor.
record::Array takeResult(llvm::ArrayRef<intptr_t> &words, const Port &result);

/// Fixes the bits that LLVM leaves open in what compiled code has written.
/// Returns true if that holds a NaN.
bool canonicalize(record::Array &array, const Port &port);

} // namespace sonde

#endif // SONDE_EXECUTION_DESCRIPTORS_H
