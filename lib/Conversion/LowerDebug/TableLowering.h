//===- TableLowering.h - Turns probes into rows of a table ------*- C++ -*-===//

#ifndef SONDE_CONVERSION_LOWERDEBUG_TABLELOWERING_H
#define SONDE_CONVERSION_LOWERDEBUG_TABLELOWERING_H

#include "Analysis/Rules/RuleMatcher.h"
#include "Conversion/LowerDebug/ModuleProbes.h"
#include "Conversion/LowerDebug/Table.h"

namespace sonde::lower_debug {

/// The ops that one family of compilers computes a table with. Which value gets
/// which row, and how the table passes through calls and control flow, is the
/// same for all.
class TableTarget {
public:
  virtual ~TableTarget() = default;

  /// Returns the array that a value of `type` is taken for, or null if the
  /// target cannot summarize it.
  virtual mlir::RankedTensorType getSummarizedType(mlir::Type type) const = 0;
  /// Returns the value whose row, if it has one, will do for `value` too. Null
  /// means that `value` needs none.
  virtual mlir::Value findStandIn(mlir::Value value) const { return value; }
  /// Returns what `addHits` needs of one hit. The ops run wherever `value`
  /// lives. A null value counts as one with no elements.
  virtual mlir::Value buildSummary(mlir::ImplicitLocOpBuilder &builder,
                                   mlir::Value value,
                                   const table::Manifest &manifest) = 0;

  /// While the program runs, the table has a form of the target's choosing.
  virtual mlir::RankedTensorType
  getStateType(mlir::MLIRContext *context,
               const table::Manifest &manifest) const = 0;
  virtual mlir::Value buildBlank(mlir::ImplicitLocOpBuilder &builder,
                                 mlir::RankedTensorType type) const = 0;
  /// Returns `table` with one more hit of each row from `firstRow` on, and its
  /// clock one further.
  virtual mlir::Value addHits(mlir::ImplicitLocOpBuilder &builder,
                              mlir::Value table, int64_t firstRow,
                              mlir::ValueRange summaries,
                              uint32_t fingerprint) const = 0;
  /// Returns the table as a program gives it.
  virtual mlir::Value finish(mlir::ImplicitLocOpBuilder &builder,
                             mlir::Value table, uint32_t fingerprint) const = 0;

  /// These are about an op that runs on each shard. See `StateThreader`.
  virtual bool canJoinShards(mlir::Operation *op) const { return false; }
  virtual mlir::Value joinShards(mlir::Operation *op) const { return {}; }
};

/// Returns the manifest. If it `returnsValues`, an entry function also returns
/// the tensors that the rows of its own block are about.
mlir::FailureOr<std::string> lowerToTable(ModuleProbes &probes,
                                          rules::RuleMatcher &rules,
                                          TableTarget &target,
                                          bool returnsValues);

} // namespace sonde::lower_debug

#endif // SONDE_CONVERSION_LOWERDEBUG_TABLELOWERING_H
