//===- Passes.h - The steps of the GPU pipeline -----------------*- C++ -*-===//

#ifndef SONDE_CONVERSION_GPU_PASSES_H
#define SONDE_CONVERSION_GPU_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace sonde::device {

#define GEN_PASS_DECL
#include "Conversion/Gpu/Passes.h.inc"

} // namespace sonde::device

#endif // SONDE_CONVERSION_GPU_PASSES_H
