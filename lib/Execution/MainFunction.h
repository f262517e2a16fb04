//===- MainFunction.h - The function through which a run enters -*- C++ -*-===//

#ifndef SONDE_EXECUTION_MAINFUNCTION_H
#define SONDE_EXECUTION_MAINFUNCTION_H

#include "Execution/Entry.h"

namespace sonde {

inline constexpr llvm::StringLiteral kMainFunction = "sonde_main";

/// Adds a function that calls `entry`, and takes and gives only arrays. It is
/// then the module's only public one.
mlir::LogicalResult addMainFunction(mlir::func::FuncOp entry,
                                    llvm::ArrayRef<Port> ports,
                                    llvm::ArrayRef<record::Array> inputs);

} // namespace sonde

#endif // SONDE_EXECUTION_MAINFUNCTION_H
