//===- Passes.h - The steps of the CPU pipeline -----------------*- C++ -*-===//

#ifndef SONDE_REFERENCE_CODEGEN_CPU_PASSES_H
#define SONDE_REFERENCE_CODEGEN_CPU_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace sonde::cpu {

#define GEN_PASS_DECL
#include "Reference/Codegen/Cpu/Passes.h.inc"

} // namespace sonde::cpu

#endif // SONDE_REFERENCE_CODEGEN_CPU_PASSES_H
