//===- PastedMlir.h - MLIR as a terminal or a page leaves it ----*- C++ -*-===//

#ifndef SONDE_COMMANDS_PASTEDMLIR_H
#define SONDE_COMMANDS_PASTEDMLIR_H

#include "llvm/Support/LogicalResult.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <string>

namespace mlir {
class MLIRContext;
} // namespace mlir

namespace sonde::commands {

/// Returns `text` without colour codes, and without a Markdown fence around the
/// whole. Lines keep their numbers and strings their bytes, so a file that
/// `mlir-opt` reads means the same. Emits an error if a string may be coloured.
llvm::FailureOr<std::string> unwrapMlir(llvm::MemoryBufferRef text,
                                        mlir::MLIRContext *context);

} // namespace sonde::commands

#endif // SONDE_COMMANDS_PASTEDMLIR_H
