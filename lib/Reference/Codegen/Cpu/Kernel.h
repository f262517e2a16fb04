//===- Kernel.h - Builds the function for one linalg op ---------*- C++ -*-===//

#ifndef SONDE_REFERENCE_CODEGEN_CPU_KERNEL_H
#define SONDE_REFERENCE_CODEGEN_CPU_KERNEL_H

#include "Reference/Codegen/Cpu/LoopNest.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace sonde::cpu {

struct Kernel {
  /// It is in no module yet, and takes pointers and numbers.
  mlir::OwningOpRef<mlir::LLVM::LLVMFuncOp> function;
  llvm::SmallVector<mlir::Value> arguments;
  /// Whether threads can share the outermost loop. Then the function also takes
  /// the range of that loop to run, and the arguments end in the number of its
  /// steps and the cost of one.
  bool isThreaded = false;
};

/// Builds the arguments in front of `op`.
Kernel buildKernel(mlir::linalg::LinalgOp op, LoopNest nest,
                   const mlir::LLVMTypeConverter &converter,
                   mlir::SymbolTable &symbols);

} // namespace sonde::cpu

#endif // SONDE_REFERENCE_CODEGEN_CPU_KERNEL_H
