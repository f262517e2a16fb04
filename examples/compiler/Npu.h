//===- Npu.h - A dialect for an imagined accelerator ------------*- C++ -*-===//

#ifndef NPU_NPU_H
#define NPU_NPU_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "sonde/Dialect/Trace/IR/TraceInterfaces.h"

#include "NpuDialect.h.inc"
#define GET_TYPEDEF_CLASSES
#include "NpuTypes.h.inc"
#define GET_OP_CLASSES
#include "NpuOps.h.inc"

namespace mlir {
class OpPassManager;
} // namespace mlir

namespace npu {

/// Adds the passes from this dialect to the LLVM dialect, with the CPU standing
/// in for the accelerator.
void addLowering(mlir::OpPassManager &passes);

/// Adds the dialects and the models that those passes need.
void registerDialects(mlir::DialectRegistry &registry);

} // namespace npu

#endif // NPU_NPU_H
