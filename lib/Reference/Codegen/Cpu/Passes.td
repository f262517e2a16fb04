//===- Passes.td - The steps of the CPU pipeline -----------*- tablegen -*-===//
//
// They are registered, but unstable: only the pipeline is a promise.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_REFERENCE_CODEGEN_CPU_PASSES_TD
#define SONDE_REFERENCE_CODEGEN_CPU_PASSES_TD

include "mlir/Pass/PassBase.td"

class Cpu_Pass<string name> : Pass<"trace-cpu-" # name, "::mlir::ModuleOp">;

def OutlineKernelsPass : Cpu_Pass<"outline-kernels"> {
  let summary = "Turn linalg ops into calls of shared loop nests or of BLAS";
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect",
  ];
}

#endif // SONDE_REFERENCE_CODEGEN_CPU_PASSES_TD
