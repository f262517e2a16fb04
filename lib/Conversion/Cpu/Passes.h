//===- Passes.h - The steps of the CPU pipeline -----------------*- C++ -*-===//

#ifndef SONDE_CONVERSION_CPU_PASSES_H
#define SONDE_CONVERSION_CPU_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace sonde::cpu {

#define GEN_PASS_DECL
#include "Conversion/Cpu/Passes.h.inc"

} // namespace sonde::cpu

#endif // SONDE_CONVERSION_CPU_PASSES_H
