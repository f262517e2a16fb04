//===- MainFunction.h - The function through which a run enters -*- C++ -*-===//

#ifndef SONDE_EXECUTION_MAINFUNCTION_H
#define SONDE_EXECUTION_MAINFUNCTION_H

#include "Execution/Entry.h"

namespace sonde {

inline constexpr llvm::StringLiteral kMainFunction = "sonde_main";

/// Adds a function that calls `entry`, and takes and gives only arrays. It is
/// then the module's only public one. Its arguments have the shapes of `ports`,
/// which need a rank.
mlir::LogicalResult addMainFunction(mlir::func::FuncOp entry,
                                    llvm::ArrayRef<launch::Port> ports);

} // namespace sonde

#endif // SONDE_EXECUTION_MAINFUNCTION_H
