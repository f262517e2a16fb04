//===- LowerToLlvm.h - Takes a program to the LLVM dialect ------*- C++ -*-===//

#ifndef SONDE_REFERENCE_EXECUTION_LOWERTOLLVM_H
#define SONDE_REFERENCE_EXECUTION_LOWERTOLLVM_H

#include "Reference/Execution/MainFunction.h"

namespace sonde::execution {

class Progress;

/// Wraps `entry` for arguments with the shapes of `ports`, and runs the
/// pipeline that `addPipeline` adds.
mlir::LogicalResult
lowerToLlvm(mlir::func::FuncOp entry, llvm::ArrayRef<launch::Port> ports,
            llvm::function_ref<void(mlir::OpPassManager &)> addPipeline,
            Progress &progress);

} // namespace sonde::execution

#endif // SONDE_REFERENCE_EXECUTION_LOWERTOLLVM_H
