//===- DenseEntry.h - Gives a sparse function dense inputs ------*- C++ -*-===//

#ifndef SONDE_BISECT_JUDGE_DENSEENTRY_H
#define SONDE_BISECT_JUDGE_DENSEENTRY_H

#include "mlir/IR/BuiltinOps.h"

namespace sonde::bisect {

/// If the function `name` takes or returns a sparse tensor, puts one in its
/// place that converts from and to dense tensors, and calls it. The form of a
/// sparse argument would be another after each step of its lowering.
void addDenseEntry(mlir::ModuleOp module, llvm::StringRef name);

} // namespace sonde::bisect

#endif // SONDE_BISECT_JUDGE_DENSEENTRY_H
