//===- RuntimeCalls.h - Calls the runtime's kernels -------------*- C++ -*-===//

#ifndef SONDE_CONVERSION_CPU_RUNTIMECALLS_H
#define SONDE_CONVERSION_CPU_RUNTIMECALLS_H

#include "Record/KernelAbi.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace sonde::cpu {

/// Calls a function that returns nothing, and declares it on first use.
inline void callRuntime(mlir::OpBuilder &builder, mlir::Location loc,
                        mlir::SymbolTable &symbols, llvm::StringRef name,
                        mlir::ValueRange arguments) {
  auto function = symbols.lookup<mlir::LLVM::LLVMFuncOp>(name);
  if (!function) {
    mlir::OpBuilder detached(builder.getContext());
    function = mlir::LLVM::LLVMFuncOp::create(
        detached, symbols.getOp()->getLoc(), name,
        mlir::LLVM::LLVMFunctionType::get(
            mlir::LLVM::LLVMVoidType::get(builder.getContext()),
            llvm::to_vector(arguments.getTypes())));
    symbols.insert(function);
  }
  mlir::LLVM::CallOp::create(builder, loc, function, arguments);
}

} // namespace sonde::cpu

#endif // SONDE_CONVERSION_CPU_RUNTIMECALLS_H
