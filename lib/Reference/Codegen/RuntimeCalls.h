//===- RuntimeCalls.h - Calls the runtime's kernels -------------*- C++ -*-===//

#ifndef SONDE_REFERENCE_CODEGEN_RUNTIMECALLS_H
#define SONDE_REFERENCE_CODEGEN_RUNTIMECALLS_H

#include "Conversion/DebugToCalls/Calls.h"
#include "Reference/Kernels/Abi.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace sonde::codegen {

/// Starts the name of each global that holds the message of a check.
inline constexpr llvm::StringLiteral kMessagePrefix = "sonde_message_";

using debug_to_calls::callRuntime;
using debug_to_calls::isProbeCall;

/// Returns true if `op` itself, its regions aside, has no effect but to fail a
/// check.
inline bool onlyComputes(mlir::Operation *op) {
  if (auto call = llvm::dyn_cast<mlir::LLVM::CallOp>(op))
    return call.getCallee() == kernels::kFailSymbol;
  // A linalg op on buffers has effects of its own beside those of its body.
  return (op->hasTrait<mlir::OpTrait::HasRecursiveMemoryEffects>() &&
          !llvm::isa<mlir::MemoryEffectOpInterface>(op)) ||
         mlir::isMemoryEffectFree(op);
}

} // namespace sonde::codegen

#endif // SONDE_REFERENCE_CODEGEN_RUNTIMECALLS_H
