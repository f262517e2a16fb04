//===- MainFunction.h - The function through which a run enters -*- C++ -*-===//

#ifndef SONDE_REFERENCE_EXECUTION_MAINFUNCTION_H
#define SONDE_REFERENCE_EXECUTION_MAINFUNCTION_H

#include "Reference/Execution/Entry.h"

namespace sonde::execution {

inline constexpr llvm::StringLiteral kMainFunction = "sonde_main";

/// Adds a function that calls `entry`, and takes and gives only arrays. It is
/// then the module's only public one. Its arguments have the shapes of `ports`,
/// which need a rank.
mlir::LogicalResult addMainFunction(mlir::func::FuncOp entry,
                                    llvm::ArrayRef<launch::Port> ports);

} // namespace sonde::execution

#endif // SONDE_REFERENCE_EXECUTION_MAINFUNCTION_H
