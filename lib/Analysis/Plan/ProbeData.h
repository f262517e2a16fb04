//===- ProbeData.h - The elements of values that are no arrays --*- C++ -*-===//

#ifndef SONDE_ANALYSIS_PLAN_PROBEDATA_H
#define SONDE_ANALYSIS_PLAN_PROBEDATA_H

#include "Analysis/Rules/RuleMatcher.h"
#include "sonde/Dialect/Trace/IR/TraceOps.h"

namespace sonde::plan {

/// Turns values into tensors, as `ProbeDataTypeInterface` or a rule says.
class ProbeData {
public:
  explicit ProbeData(rules::RuleMatcher &rules) : rules(rules) {}

  /// Returns null if the values of `type` need or have no such tensor.
  mlir::TensorType getDataType(mlir::Type type);
  /// Has `probe` take those tensors. Probes have to come in the order of the
  /// text.
  void convertOperands(trace::DebugOp probe);
  /// Does so for sparse tensors alone, which the sparsifier cannot leave to a
  /// probe. What it builds is marked as part of the probe.
  void convertSparseOperands(trace::DebugOp probe);

private:
  mlir::Value build(trace::DebugOp probe, mlir::Value value);

  rules::RuleMatcher &rules;
  llvm::DenseMap<mlir::Type, mlir::TensorType> dataTypes;
  llvm::DenseMap<std::pair<mlir::Value, mlir::Block *>, mlir::Value> built;
};

/// Returns true for a probe, or an op that is there only to give one its data.
bool isPartOfProbe(mlir::Operation *op);

/// Returns the program's own values that `values`, which are a probe's, stand
/// for.
llvm::SmallVector<mlir::Value> getObserved(mlir::ValueRange values);

} // namespace sonde::plan

#endif // SONDE_ANALYSIS_PLAN_PROBEDATA_H
