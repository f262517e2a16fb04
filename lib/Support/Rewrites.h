//===- Rewrites.h - Changes to signatures -----------------------*- C++ -*-===//

#ifndef SONDE_SUPPORT_REWRITES_H
#define SONDE_SUPPORT_REWRITES_H

#include "Support/SymbolUsers.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace sonde {

/// Replaces `op` by one with one more result, and returns that.
mlir::Operation *addResult(mlir::Operation *op, mlir::Type type);

/// These take any function, registered or not, that has a `FunctionType`.
mlir::FunctionType getFunctionType(mlir::Operation *function);
mlir::BlockArgument appendArgument(mlir::Operation *function, mlir::Type type);
/// This leaves the ops that return as they are.
void appendResult(mlir::Operation *function, mlir::Type type);
void setLastResultAttr(mlir::Operation *function, llvm::StringRef name,
                       mlir::Attribute value);
llvm::SmallVector<mlir::Operation *> getReturns(mlir::Operation *function);

/// Moves the body of `function`, which is called, into a new private function,
/// and returns that. `function` then only calls it, and its users use the new
/// one. So the two can get different signatures.
mlir::Operation *splitOffBody(mlir::Operation *function,
                              mlir::SymbolTableCollection &tables,
                              SymbolUsers &users);

} // namespace sonde

#endif // SONDE_SUPPORT_REWRITES_H
