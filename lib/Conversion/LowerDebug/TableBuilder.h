//===- TableBuilder.h - Builds the ops that keep the table ------*- C++ -*-===//

#ifndef SONDE_CONVERSION_LOWERDEBUG_TABLEBUILDER_H
#define SONDE_CONVERSION_LOWERDEBUG_TABLEBUILDER_H

#include "Record/Table.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

namespace sonde {

/// While the program runs, the table's axes are row, snapshot and field.
class TableBuilder {
public:
  TableBuilder(const record::table::Manifest &manifest,
               mlir::MLIRContext *context);

  mlir::Value buildBlank(mlir::ImplicitLocOpBuilder &builder) const;
  /// Returns `table` with one more hit of each row from `firstRow` on.
  mlir::Value addHits(mlir::ImplicitLocOpBuilder &builder, mlir::Value table,
                      int64_t firstRow, mlir::ValueRange summaries) const;
  /// Returns the table as a program gives it, with two axes.
  mlir::Value flatten(mlir::ImplicitLocOpBuilder &builder,
                      mlir::Value table) const;

  const mlir::RankedTensorType type;

private:
  const uint32_t fingerprint;
};

} // namespace sonde

#endif // SONDE_CONVERSION_LOWERDEBUG_TABLEBUILDER_H
