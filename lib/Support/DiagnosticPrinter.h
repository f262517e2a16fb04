//===- DiagnosticPrinter.h - Prints diagnostics -----------------*- C++ -*-===//
//
// The form is that of `SourceMgrDiagnosticHandler`. But that one passes control
// characters on, and prints a line whole for each diagnostic on it, however
// long.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_SUPPORT_DIAGNOSTICPRINTER_H
#define SONDE_SUPPORT_DIAGNOSTICPRINTER_H

#include "Support/SourceLines.h"
#include "mlir/IR/Diagnostics.h"

namespace sonde {

/// Prints the context's diagnostics for as long as it lives.
class DiagnosticPrinter : public mlir::ScopedDiagnosticHandler {
public:
  DiagnosticPrinter(mlir::MLIRContext *context, SourceLines &sources,
                    llvm::raw_ostream &os);

private:
  void print(mlir::Diagnostic &diag);
  void printMessage(mlir::Location loc, mlir::DiagnosticSeverity severity,
                    llvm::StringRef message, bool showsLine);

  SourceLines &sources;
  llvm::raw_ostream &os;
};

} // namespace sonde

#endif // SONDE_SUPPORT_DIAGNOSTICPRINTER_H
