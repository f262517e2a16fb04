//===- Summary.h - Reduces a value to a row of the table --------*- C++ -*-===//

#ifndef SONDE_CONVERSION_DEBUGTOLINALG_SUMMARY_H
#define SONDE_CONVERSION_DEBUGTOLINALG_SUMMARY_H

#include "mlir/IR/Builders.h"

namespace sonde::debug_to_linalg {

/// Returns the type of the array that `buildSummary` takes a value of `type`
/// for, or null if it cannot reduce such a value.
mlir::RankedTensorType getSummarizedType(mlir::Type type);

/// Returns a `tensor<1 x numFields x f64>` with the fields of one hit. The ops
/// run wherever `value` lives. A null value counts as one with no elements.
mlir::Value buildSummary(mlir::ImplicitLocOpBuilder &builder, mlir::Value value,
                         int64_t numFields);

} // namespace sonde::debug_to_linalg

#endif // SONDE_CONVERSION_DEBUGTOLINALG_SUMMARY_H
