//===- Jit.h - Turns the LLVM dialect into machine code ---------*- C++ -*-===//

#ifndef SONDE_EXECUTION_JIT_H
#define SONDE_EXECUTION_JIT_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir {
class ExecutionEngine;
} // namespace mlir

namespace sonde {

class Jit {
public:
  /// Compiles `entry` and what it calls. Emits a diagnostic if that fails.
  static std::unique_ptr<Jit> create(mlir::ModuleOp module,
                                     llvm::StringRef entry,
                                     llvm::ArrayRef<std::string> libraries);
  ~Jit();

  /// Each argument is passed by its address. A crash ends the process with a
  /// message and status 2.
  void call(llvm::MutableArrayRef<void *> arguments) const;

private:
  std::unique_ptr<mlir::ExecutionEngine> engine;
  void (*function)(void **) = nullptr;
};

} // namespace sonde

#endif // SONDE_EXECUTION_JIT_H
