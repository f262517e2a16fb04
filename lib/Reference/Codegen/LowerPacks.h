//===- LowerPacks.h - Lowers packs with dynamic tiles -----------*- C++ -*-===//

#ifndef SONDE_REFERENCE_CODEGEN_LOWERPACKS_H
#define SONDE_REFERENCE_CODEGEN_LOWERPACKS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace sonde::codegen {

/// Upstream's lowerings take only tiles that are static in the type. These work
/// out each element's place instead.
void lowerByElement(mlir::RewriterBase &rewriter, mlir::linalg::PackOp op);
void lowerByElement(mlir::RewriterBase &rewriter, mlir::linalg::UnPackOp op);

} // namespace sonde::codegen

#endif // SONDE_REFERENCE_CODEGEN_LOWERPACKS_H
