//===- Workspace.h - What a command needs to read programs ------*- C++ -*-===//

#ifndef SONDE_COMMANDS_WORKSPACE_H
#define SONDE_COMMANDS_WORKSPACE_H

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/MLIRContext.h"
#include "llvm/Support/SourceMgr.h"

namespace sonde {

/// A context that reads every upstream dialect, Sonde's, and any other in
/// generic form. Its diagnostics are printed with their source lines.
class Workspace {
public:
  explicit Workspace(llvm::raw_ostream &err,
                     mlir::MLIRContext::Threading threading =
                         mlir::MLIRContext::Threading::ENABLED);

  mlir::MLIRContext context;
  llvm::SourceMgr sources;

private:
  mlir::SourceMgrDiagnosticHandler located;
  /// Leaves out the `<unknown>:0` of a diagnostic that is about no place.
  mlir::ScopedDiagnosticHandler placeless;
};

} // namespace sonde

#endif // SONDE_COMMANDS_WORKSPACE_H
