//===- LowerToLlvm.h - Takes a program to the LLVM dialect ------*- C++ -*-===//

#ifndef SONDE_EXECUTION_LOWERTOLLVM_H
#define SONDE_EXECUTION_LOWERTOLLVM_H

#include "Execution/MainFunction.h"

namespace sonde {

class Progress;

/// Wraps `entry` for arguments with the shapes of `ports`, and runs the
/// pipeline that `addPipeline` adds.
mlir::LogicalResult
lowerToLlvm(mlir::func::FuncOp entry, llvm::ArrayRef<launch::Port> ports,
            llvm::function_ref<void(mlir::OpPassManager &)> addPipeline,
            Progress &progress);

} // namespace sonde

#endif // SONDE_EXECUTION_LOWERTOLLVM_H
