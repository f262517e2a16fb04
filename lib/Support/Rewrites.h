//===- Rewrites.h - Changes to signatures -----------------------*- C++ -*-===//

#ifndef SONDE_SUPPORT_REWRITES_H
#define SONDE_SUPPORT_REWRITES_H

#include "Support/SymbolUsers.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace sonde {

/// Replaces `op` by one with one more result, and returns that.
mlir::Operation *addResult(mlir::Operation *op, mlir::Type type);

/// Moves the body of `function` into a new private function, and returns that.
/// `function` then only calls it, and its users use the new one. So the two can
/// get different signatures.
mlir::func::FuncOp splitOffBody(mlir::func::FuncOp function,
                                mlir::SymbolTableCollection &tables,
                                SymbolUsers &users);

} // namespace sonde

#endif // SONDE_SUPPORT_REWRITES_H
