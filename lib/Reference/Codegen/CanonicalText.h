//===- CanonicalText.h - Tells which kernels are the same -------*- C++ -*-===//

#ifndef SONDE_REFERENCE_CODEGEN_CANONICALTEXT_H
#define SONDE_REFERENCE_CODEGEN_CANONICALTEXT_H

#include "mlir/IR/Operation.h"

namespace sonde::codegen {

/// Returns all of `op` but its locations, whatever the command line says that
/// printing should leave out.
inline std::string getCanonicalText(mlir::Operation *op) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  op->print(stream, mlir::OpPrintingFlags()
                        .printGenericOpForm()
                        .useLocalScope()
                        .enableDebugInfo(false)
                        .skipRegions(false)
                        .elideLargeElementsAttrs(INT64_MAX));
  return text;
}

} // namespace sonde::codegen

#endif // SONDE_REFERENCE_CODEGEN_CANONICALTEXT_H
