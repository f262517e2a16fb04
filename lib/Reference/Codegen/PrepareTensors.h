//===- PrepareTensors.h - Readies tensor code for bufferization -*- C++ -*-===//

#ifndef SONDE_REFERENCE_CODEGEN_PREPARETENSORS_H
#define SONDE_REFERENCE_CODEGEN_PREPARETENSORS_H

#include "mlir/IR/BuiltinOps.h"

namespace sonde::codegen {

/// Returns true for a loop or a branch that makes tensors.
bool isTensorControlFlow(mlir::Operation *op);

/// Moves each of those into a function of its own, and gives each op an output
/// that it can write in place.
void prepareTensors(mlir::ModuleOp module);

} // namespace sonde::codegen

#endif // SONDE_REFERENCE_CODEGEN_PREPARETENSORS_H
