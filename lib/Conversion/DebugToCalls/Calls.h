//===- Calls.h - Calls of the runtime, in IR --------------------*- C++ -*-===//

#ifndef SONDE_CONVERSION_DEBUGTOCALLS_CALLS_H
#define SONDE_CONVERSION_DEBUGTOCALLS_CALLS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace sonde::debug_to_calls {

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

} // namespace sonde::debug_to_calls

#endif // SONDE_CONVERSION_DEBUGTOCALLS_CALLS_H
