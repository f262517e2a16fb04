//===- LoadProgram.h - Reads a program of any kind --------------*- C++ -*-===//

#ifndef SONDE_COMMANDS_LOADPROGRAM_H
#define SONDE_COMMANDS_LOADPROGRAM_H

#include "Commands/Workspace.h"
#include "mlir/IR/BuiltinOps.h"

namespace sonde::commands {

/// Reads MLIR text, MLIR bytecode or Thunder text, told apart by content, from
/// a file or from `-`. The workspace keeps text, so that diagnostics can show
/// it. Returns null after emitting a diagnostic.
mlir::OwningOpRef<mlir::ModuleOp> loadProgram(llvm::StringRef path,
                                              Workspace &workspace);

/// Reads the files as one module, in which each backward trace is linked to its
/// forward.
mlir::OwningOpRef<mlir::ModuleOp>
loadPrograms(llvm::ArrayRef<std::string> paths, Workspace &workspace);

struct LoadOptions {
  /// A program like `mlir-opt` that knows the file's dialects, or nothing.
  std::string tool;
  /// For a log of passes, a part of the name of one. By default it is the last.
  std::string stage;
  bool splitsInput = false;
  /// Whether Python has to show that Thunder has printed it.
  bool refusesPython = false;
};

/// Calls `visit` on each program of the file that can be read.
void loadEach(llvm::StringRef path, Workspace &workspace,
              const LoadOptions &options,
              llvm::function_ref<void(mlir::ModuleOp)> visit);

} // namespace sonde::commands

#endif // SONDE_COMMANDS_LOADPROGRAM_H
