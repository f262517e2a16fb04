//===- Workspace.h - What a command needs to read programs ------*- C++ -*-===//

#ifndef SONDE_COMMANDS_WORKSPACE_H
#define SONDE_COMMANDS_WORKSPACE_H

#include "Support/DiagnosticPrinter.h"
#include "mlir/IR/MLIRContext.h"

namespace sonde::commands {

/// A context that reads every upstream dialect, Sonde's, and any other in
/// generic form. Its diagnostics are printed with their source lines.
class Workspace {
public:
  explicit Workspace(llvm::raw_ostream &err,
                     mlir::MLIRContext::Threading threading =
                         mlir::MLIRContext::Threading::ENABLED);

  mlir::MLIRContext context;
  SourceLines sources;

private:
  DiagnosticPrinter printer;
};

} // namespace sonde::commands

#endif // SONDE_COMMANDS_WORKSPACE_H
