//===- Executable.h - Compiles a program ahead of time ----------*- C++ -*-===//

#ifndef SONDE_REFERENCE_EXECUTION_EXECUTABLE_H
#define SONDE_REFERENCE_EXECUTION_EXECUTABLE_H

#include "Reference/Execution/Entry.h"

namespace sonde::execution {

class Progress;

enum class ExecutableTarget : uint8_t { Cpu, Cuda };

struct ExecutableOptions {
  std::string path;
  ExecutableTarget target = ExecutableTarget::Cpu;
  /// The oldest processor or GPU to run on. Nothing means this machine's
  /// processor, or the GPU pipeline's default.
  std::string chip;
  unsigned ptxVersion = 0;
  std::string toolkit;
};

/// Compiles a lowered entry, and links it with the C++ compiler. Uses up its
/// module. Emits a diagnostic if that fails.
mlir::LogicalResult writeExecutable(mlir::func::FuncOp entry,
                                    const launch::Signature &signature,
                                    const ExecutableOptions &options,
                                    llvm::ArrayRef<std::string> libraries,
                                    Progress &progress);

} // namespace sonde::execution

#endif // SONDE_REFERENCE_EXECUTION_EXECUTABLE_H
