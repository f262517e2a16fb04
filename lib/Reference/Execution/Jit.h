//===- Jit.h - Compiles a program into this process -------------*- C++ -*-===//

#ifndef SONDE_REFERENCE_EXECUTION_JIT_H
#define SONDE_REFERENCE_EXECUTION_JIT_H

#include "Reference/Execution/Entry.h"
#include "Reference/Launch/Program.h"

namespace mlir {
class ExecutionEngine;
} // namespace mlir

namespace sonde::execution {

class Progress;

class Jit {
public:
  /// Compiles a lowered entry for arrays of the shapes of `inputs`, and uses up
  /// its module. Emits a diagnostic if that fails.
  static std::unique_ptr<Jit> create(mlir::func::FuncOp entry,
                                     const launch::Signature &signature,
                                     llvm::ArrayRef<record::Array> inputs,
                                     llvm::ArrayRef<std::string> libraries,
                                     Progress &progress);
  ~Jit();

  const launch::Program &getProgram() const { return program; }

private:
  std::unique_ptr<mlir::ExecutionEngine> engine;
  launch::Program program;
};

} // namespace sonde::execution

#endif // SONDE_REFERENCE_EXECUTION_JIT_H
