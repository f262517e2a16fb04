//===- LoadProgram.h - Reads a program of any kind --------------*- C++ -*-===//

#ifndef SONDE_COMMANDS_LOADPROGRAM_H
#define SONDE_COMMANDS_LOADPROGRAM_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/SourceMgr.h"

namespace sonde {

/// Makes `context` read every upstream dialect, Sonde's, and any other in
/// generic form.
void prepareContext(mlir::MLIRContext &context);

/// Prints diagnostics with their source lines. One that is about no place gets
/// no `<unknown>:0` in front.
class DiagnosticPrinter {
public:
  DiagnosticPrinter(llvm::SourceMgr &sources, mlir::MLIRContext *context,
                    llvm::raw_ostream &os);

private:
  mlir::SourceMgrDiagnosticHandler located;
  mlir::ScopedDiagnosticHandler placeless;
};

/// Reads MLIR text, MLIR bytecode or Thunder text, told apart by content, from
/// a file or from `-`. Text is added to `sources`, so that diagnostics can show
/// it. Returns null after emitting a diagnostic.
mlir::OwningOpRef<mlir::ModuleOp> loadProgram(llvm::StringRef path,
                                              llvm::SourceMgr &sources,
                                              mlir::MLIRContext *context);

/// Reads the files as one module, in which each backward trace is linked to its
/// forward.
mlir::OwningOpRef<mlir::ModuleOp>
loadPrograms(llvm::ArrayRef<std::string> paths, llvm::SourceMgr &sources,
             mlir::MLIRContext *context);

/// Probes every op for the named built-in probes, unless the user has chosen
/// some.
mlir::LogicalResult addDefaultProbes(mlir::ModuleOp module,
                                     llvm::ArrayRef<std::string> builtins);

} // namespace sonde

#endif // SONDE_COMMANDS_LOADPROGRAM_H
