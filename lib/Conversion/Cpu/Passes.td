//===- Passes.td - The steps of the CPU pipeline -----------*- tablegen -*-===//
//
// They are private, and have no flags: only the pipeline is a promise.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_CONVERSION_CPU_PASSES_TD
#define SONDE_CONVERSION_CPU_PASSES_TD

include "mlir/Pass/PassBase.td"

class Cpu_Pass<string name> : Pass<"trace-cpu-" # name, "::mlir::ModuleOp">;

def LowerAggregatesPass : Cpu_Pass<"lower-aggregates"> {
  let summary = "Lower TOSA, and the ops that bufferization does not take";
}

def CheckSizesPass : Cpu_Pass<"check-sizes"> {
  let summary = "Check tensors' sizes, before folding takes them to agree";
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::LLVM::LLVMDialect",
    "::mlir::scf::SCFDialect",
    "::mlir::tensor::TensorDialect",
  ];
}

def FusePass : Cpu_Pass<"fuse"> {
  let summary = "Fuse views, and elementwise ops that nothing else reads";
  let dependentDialects = [
    "::mlir::affine::AffineDialect",
    "::mlir::memref::MemRefDialect",
  ];
}

def BufferizePass : Cpu_Pass<"bufferize"> {
  let summary = "Bufferize in linear time, and free buffers at their last use";
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::bufferization::BufferizationDialect",
    "::mlir::cf::ControlFlowDialect",
    "::mlir::func::FuncDialect",
    "::mlir::linalg::LinalgDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect",
  ];
}

def InsertChecksPass : Cpu_Pass<"insert-checks"> {
  let summary = "Turn bad indices, sizes and divisors into located errors";
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect",
  ];
}

def OutlineKernelsPass : Cpu_Pass<"outline-kernels"> {
  let summary = "Turn linalg ops into calls of shared loop nests or of BLAS";
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect",
  ];
}

def LowerMathPass : Cpu_Pass<"lower-math"> {
  let summary = "Choose polynomials or libm for math functions";
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::func::FuncDialect",
    "::mlir::vector::VectorDialect",
  ];
}

def VerifyLoweredPass : Cpu_Pass<"verify-lowered"> {
  let summary = "Report the ops that no step could lower";
}

#endif // SONDE_CONVERSION_CPU_PASSES_TD
