//===- RuntimeCalls.h - Calls the runtime's kernels -------------*- C++ -*-===//

#ifndef SONDE_CONVERSION_COMMON_RUNTIMECALLS_H
#define SONDE_CONVERSION_COMMON_RUNTIMECALLS_H

#include "Record/KernelAbi.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace sonde::codegen {

/// Starts the name of each global that holds the message of a check.
inline constexpr llvm::StringLiteral kMessagePrefix = "sonde_message_";

/// Starts the name of each function that hands a probe's values to the runtime.
inline constexpr llvm::StringLiteral kProbeHelperPrefix = "sonde_probe_";

inline bool isProbeCall(mlir::Operation *op) {
  auto call = mlir::dyn_cast<mlir::func::CallOp>(op);
  return call && call.getCallee().starts_with(kProbeHelperPrefix);
}

/// Calls a function, and declares it on first use. Returns its result, if it
/// has a `resultType`.
inline mlir::Value callRuntime(mlir::OpBuilder &builder, mlir::Location loc,
                               mlir::SymbolTable &symbols, llvm::StringRef name,
                               mlir::ValueRange arguments,
                               mlir::Type resultType = {}) {
  auto function = symbols.lookup<mlir::LLVM::LLVMFuncOp>(name);
  if (!function) {
    mlir::OpBuilder detached(builder.getContext());
    function = mlir::LLVM::LLVMFuncOp::create(
        detached, symbols.getOp()->getLoc(), name,
        mlir::LLVM::LLVMFunctionType::get(
            resultType ? resultType
                       : mlir::LLVM::LLVMVoidType::get(builder.getContext()),
            llvm::to_vector(arguments.getTypes())));
    symbols.insert(function);
  }
  return mlir::LLVM::CallOp::create(builder, loc, function, arguments)
      .getResult();
}

/// Returns true if `op` itself, its regions aside, has no effect but to fail a
/// check.
inline bool onlyComputes(mlir::Operation *op) {
  if (auto call = llvm::dyn_cast<mlir::LLVM::CallOp>(op))
    return call.getCallee() == record::kFailSymbol;
  // A linalg op on buffers has effects of its own beside those of its body.
  return (op->hasTrait<mlir::OpTrait::HasRecursiveMemoryEffects>() &&
          !llvm::isa<mlir::MemoryEffectOpInterface>(op)) ||
         mlir::isMemoryEffectFree(op);
}

} // namespace sonde::codegen

#endif // SONDE_CONVERSION_COMMON_RUNTIMECALLS_H
