//===- Passes.h - The steps of the GPU pipeline -----------------*- C++ -*-===//

#ifndef SONDE_REFERENCE_CODEGEN_NVPTX_PASSES_H
#define SONDE_REFERENCE_CODEGEN_NVPTX_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace sonde::nvptx {

#define GEN_PASS_DECL
#include "Reference/Codegen/Nvptx/Passes.h.inc"

} // namespace sonde::nvptx

#endif // SONDE_REFERENCE_CODEGEN_NVPTX_PASSES_H
