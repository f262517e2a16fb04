//===- SymbolUsers.h - The ops that name each symbol ------------*- C++ -*-===//

#ifndef SONDE_SUPPORT_SYMBOLUSERS_H
#define SONDE_SUPPORT_SYMBOLUSERS_H

#include "mlir/IR/Operation.h"
#include "llvm/ADT/SetVector.h"

namespace sonde {

/// Stands in for `mlir::SymbolUserMap`. That one must not meet an unregistered
/// op with one region, such as `stablehlo.reduce`, which might be a symbol
/// table. Here such an op is none.
class SymbolUsers {
public:
  /// Finds the users of the symbols directly in `table`.
  explicit SymbolUsers(mlir::Operation *table);

  llvm::ArrayRef<mlir::Operation *> get(mlir::Operation *symbol) const;

  /// Makes the users of `symbol` name `name` instead.
  void redirect(mlir::Operation *symbol, mlir::StringAttr name);

private:
  llvm::DenseMap<mlir::StringAttr, llvm::SetVector<mlir::Operation *>> users;
};

} // namespace sonde

#endif // SONDE_SUPPORT_SYMBOLUSERS_H
