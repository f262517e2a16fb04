//===- Mapping.h - Turns ops on device buffers into launches ----*- C++ -*-===//

#ifndef SONDE_REFERENCE_CODEGEN_NVPTX_MAPPING_H
#define SONDE_REFERENCE_CODEGEN_NVPTX_MAPPING_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace sonde::nvptx {

/// Returns the constant that `op` fills its one output with, or null.
mlir::Value getFilling(mlir::Operation *op);

/// Replaces an op on device buffers by one launch, or two for a long reduction.
void mapLinalg(mlir::linalg::LinalgOp op);

/// Moves a loop over elements of device buffers into a launch. Returns false,
/// and leaves it, if it does anything that only the host can.
bool mapLoop(mlir::scf::ForOp loop);

} // namespace sonde::nvptx

#endif // SONDE_REFERENCE_CODEGEN_NVPTX_MAPPING_H
