//===- Nesting.h - Refuses text that would overflow a parser ----*- C++ -*-===//

#ifndef SONDE_SUPPORT_NESTING_H
#define SONDE_SUPPORT_NESTING_H

#include "llvm/Support/LogicalResult.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace mlir {
class MLIRContext;
} // namespace mlir

namespace sonde {

enum class Syntax : uint8_t { Mlir, Yaml };

/// Emits an error where brackets nest deeper than MLIR's and LLVM's parsers,
/// which recurse with no limit, can follow.
llvm::LogicalResult checkNesting(llvm::MemoryBufferRef text, Syntax syntax,
                                 mlir::MLIRContext *context);

} // namespace sonde

#endif // SONDE_SUPPORT_NESTING_H
