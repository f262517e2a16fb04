//===- Thunder.cpp - Fuzzes the import of traces --------------------------===//

#include "sonde/Target/Thunder/Thunder.h"
#include "Fuzz.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;

bool sonde::fuzz::run(StringRef input) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  bool hasError = false;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diag) {
    hasError |= diag.getSeverity() == DiagnosticSeverity::Error;
    require(!isa<UnknownLoc>(diag.getLocation()), "a message has no location");
  });
  OwningOpRef<ModuleOp> module = importThunder({input, "trace.py"}, &context);
  require(hasError != static_cast<bool>(module),
          "an error and a failure did not go together");
  if (!module)
    return false;
  require(succeeded(verify(*module)), "the module does not verify");

  std::string text;
  llvm::raw_string_ostream os(text);
  require(succeeded(exportThunder(*module, os)), "the export failed");
  require(static_cast<bool>(importThunder({text, "again.py"}, &context)),
          "the exported text does not import");
  return true;
}
