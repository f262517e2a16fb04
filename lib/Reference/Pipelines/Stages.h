//===- Stages.h - What the CPU and GPU pipelines share ----------*- C++ -*-===//

#ifndef SONDE_REFERENCE_PIPELINES_STAGES_H
#define SONDE_REFERENCE_PIPELINES_STAGES_H

#include "mlir/Pass/PassManager.h"

namespace sonde::pipelines {

enum class Target : uint8_t { Cpu, Gpu };

/// Turns every op on tensors into fused `linalg.generic` ops.
void addLoweringToLinalg(mlir::OpPassManager &passes, Target target);
void addLoweringToBuffers(mlir::OpPassManager &passes, Target target);
/// Leaves only loops, and the arithmetic that LLVM has.
void addLoweringToScalars(mlir::OpPassManager &passes);

} // namespace sonde::pipelines

#endif // SONDE_REFERENCE_PIPELINES_STAGES_H
