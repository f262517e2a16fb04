//===- Thunder.h - Lightning Thunder's printed traces -----------*- C++ -*-===//

#ifndef SONDE_TARGET_THUNDER_THUNDER_H
#define SONDE_TARGET_THUNDER_THUNDER_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace sonde {

/// Returns true if `text` has a line that only a trace would have.
bool looksLikeThunder(llvm::StringRef text);

/// Reads every trace in `text` as a function of one module. Returns null after
/// emitting a diagnostic if the text is not a whole trace.
mlir::OwningOpRef<mlir::ModuleOp> importThunder(llvm::MemoryBufferRef text,
                                                mlir::MLIRContext *context);

/// Prints each function of `module` as a trace. If an op has no Python form it
/// emits a diagnostic, prints nothing and fails.
mlir::LogicalResult exportThunder(mlir::ModuleOp module, llvm::raw_ostream &os);

/// Registers `--import-thunder` and `--export-thunder` with mlir-translate.
void registerThunderTranslations();

} // namespace sonde

#endif // SONDE_TARGET_THUNDER_THUNDER_H
