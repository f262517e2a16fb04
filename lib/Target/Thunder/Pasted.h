//===- Pasted.h - A trace as terminals and editors leave it -----*- C++ -*-===//

#ifndef SONDE_TARGET_THUNDER_PASTED_H
#define SONDE_TARGET_THUNDER_PASTED_H

#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace sonde::thunder {

/// Returns `pasted` without byte-order marks, carriage returns, colour codes,
/// and no-break spaces in its indentation. Every line keeps its number.
std::string cleanTrace(llvm::StringRef pasted);

/// While it lives, the first error in `text` gets a note if the text shows
/// damage that `cleanTrace` cannot undo without a guess.
class PasteExplainer : public mlir::ScopedDiagnosticHandler {
public:
  PasteExplainer(llvm::MemoryBufferRef text, mlir::MLIRContext *context);

private:
  bool hasSeenError = false;
};

} // namespace sonde::thunder

#endif // SONDE_TARGET_THUNDER_PASTED_H
