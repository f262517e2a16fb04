//===- LeewayAnalysis.h - Finds the leeway of each value --------*- C++ -*-===//

#ifndef SONDE_BISECT_RUN_LEEWAYANALYSIS_H
#define SONDE_BISECT_RUN_LEEWAYANALYSIS_H

#include "Bisect/Run/Leeway.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/SymbolTable.h"

namespace sonde::bisect {

/// Takes the type of a number, or of an array of them.
const record::ElementType &getElementType(mlir::Type type);

/// Returns true if a pass may choose the order of a sum or a product in `op`.
bool mayReorder(mlir::Operation *op);

/// Returns true for `vector.print`, and a call of `printf` or its like.
bool prints(mlir::Operation *op);

/// It ignores the order of ops, so a buffer has the leeway of all that is ever
/// stored in it.
class LeewayAnalysis {
public:
  explicit LeewayAnalysis(mlir::ModuleOp module);

  Leeway get(mlir::Value value) const { return ofValues.lookup(value); }
  Leeway getGlobal(mlir::StringAttr name) const {
    return ofGlobals.lookup(name);
  }

private:
  Leeway getWidest(mlir::ValueRange values) const;
  void widen(mlir::ValueRange values, Leeway leeway);
  /// Each of the two is a view of the other, if they are buffers.
  void pass(mlir::Value from, mlir::Value to);
  bool visitCall(mlir::Operation *op);
  void visit(mlir::Operation *op);

  mlir::SymbolTableCollection symbols;
  llvm::DenseMap<mlir::Value, Leeway> ofValues;
  llvm::DenseMap<mlir::StringAttr, Leeway> ofGlobals;
  bool hasChanged = false;
};

} // namespace sonde::bisect

#endif // SONDE_BISECT_RUN_LEEWAYANALYSIS_H
