//===- ProgramBuffers.h - Memrefs that a program manages --------*- C++ -*-===//

#ifndef SONDE_REFERENCE_CODEGEN_PROGRAMBUFFERS_H
#define SONDE_REFERENCE_CODEGEN_PROGRAMBUFFERS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace sonde::codegen {

/// Only the buffers of tensors are freed for a program. After bufferization,
/// this tells them from the memrefs that it had all along.
class ProgramBuffers {
public:
  /// Takes the module before it is bufferized, and marks its allocations.
  explicit ProgramBuffers(mlir::ModuleOp module);

  /// Runs `insertFrees` while `function` seems neither to return the program's
  /// memrefs nor to get them from calls, as it would then have to own them.
  mlir::LogicalResult
  whileHidden(mlir::func::FuncOp function,
              llvm::function_ref<mlir::LogicalResult()> insertFrees) const;

private:
  /// For each function's name, which results are the program's memrefs.
  llvm::DenseMap<mlir::StringAttr, llvm::SmallVector<unsigned>> results;
};

} // namespace sonde::codegen

#endif // SONDE_REFERENCE_CODEGEN_PROGRAMBUFFERS_H
