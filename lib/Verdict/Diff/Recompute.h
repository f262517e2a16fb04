//===- Recompute.h - Computes an op again, from other operands --*- C++ -*-===//

#ifndef SONDE_VERDICT_DIFF_RECOMPUTE_H
#define SONDE_VERDICT_DIFF_RECOMPUTE_H

#include "Verdict/Diff/Dump.h"
#include "llvm/ADT/ArrayRef.h"

#include <array>

namespace sonde::diff {

/// A value that both runs have. The shape is the one that the op reads it in.
struct SharedValue {
  std::vector<int64_t> shape;
  /// By run, the element at a row-major position of that shape.
  std::array<std::function<double(int64_t)>, 2> at;
};

struct Recomputation {
  /// The base name of the first run's op.
  llvm::StringRef function;
  std::vector<SharedValue> operands;
  SharedValue result;
  /// By run, the typical size of the result.
  std::array<double, 2> sizes;
  /// Where the error is largest, and where an element has no digit left.
  int64_t worst, lost;
  /// In the second run.
  const record::ElementType *coarsestOperand = nullptr;
};

/// Returns how far the second run's result is from what the first run's op
/// gives for the second run's operands, in double precision and at a sample of
/// the elements. A run does not say which constants, axes or transposes an op
/// has, so those are the ones that give the first run's result to within
/// `allowed`. Returns nothing if none do.
std::optional<double> recompute(const Recomputation &op, double allowed);

/// Returns true if an element of the second run's result, however small, is far
/// from what its own terms give, while the first run's is not. As wholes, both
/// have to be within `allowed` of that.
bool hasSpoiledElement(const Recomputation &op, double allowed);

} // namespace sonde::diff

#endif // SONDE_VERDICT_DIFF_RECOMPUTE_H
