//===- Passes.h - Steps that both pipelines take ----------------*- C++ -*-===//

#ifndef SONDE_REFERENCE_CODEGEN_PASSES_H
#define SONDE_REFERENCE_CODEGEN_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace sonde::codegen {

#define GEN_PASS_DECL
#include "Reference/Codegen/Passes.h.inc"

} // namespace sonde::codegen

#endif // SONDE_REFERENCE_CODEGEN_PASSES_H
