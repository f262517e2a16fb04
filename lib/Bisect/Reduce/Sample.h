//===- Sample.h - A program that some passes get wrong ----------*- C++ -*-===//

#ifndef SONDE_BISECT_REDUCE_SAMPLE_H
#define SONDE_BISECT_REDUCE_SAMPLE_H

#include "Bisect/Judge/Baseline.h"
#include "Bisect/Pipeline.h"
#include "mlir/IR/BuiltinOps.h"

namespace sonde::bisect {

struct Sample {
  mlir::OwningOpRef<mlir::ModuleOp> module;
  Interface interface;
  /// The first passes keep its results, and the second make this change.
  std::vector<PassCall> right, wrong;
  Change change;
  /// Whether it gives anything that is defined.
  bool showsValues = false;
};

} // namespace sonde::bisect

#endif // SONDE_BISECT_REDUCE_SAMPLE_H
