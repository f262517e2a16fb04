//===- PastedText.h - Text as terminals and editors leave it ----*- C++ -*-===//

#ifndef SONDE_SUPPORT_PASTEDTEXT_H
#define SONDE_SUPPORT_PASTEDTEXT_H

#include "Support/Syntax.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace sonde {

/// Returns `bytes` as UTF-8, without what saving and pasting add: byte-order
/// marks, carriage returns, colour codes, no-break spaces in indentation, and a
/// Markdown fence around the whole. Every line keeps its number.
std::string cleanText(llvm::StringRef bytes);

/// Whether `text` starts with a quote that a word processor has curled.
bool startsWithCurlyQuote(llvm::StringRef text);

/// While it lives, the first error in `text` gets a note if the text shows
/// damage that `cleanText` cannot undo without a guess.
class PasteExplainer : public mlir::ScopedDiagnosticHandler {
public:
  PasteExplainer(llvm::MemoryBufferRef text, Syntax syntax,
                 mlir::MLIRContext *context);

private:
  bool hasSeenError = false;
};

} // namespace sonde

#endif // SONDE_SUPPORT_PASTEDTEXT_H
