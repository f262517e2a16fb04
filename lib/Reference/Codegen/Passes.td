//===- Passes.td - Steps that both pipelines take ----------*- tablegen -*-===//
//
// They are registered, but unstable: only the pipelines are a promise.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_REFERENCE_CODEGEN_PASSES_TD
#define SONDE_REFERENCE_CODEGEN_PASSES_TD

include "mlir/Pass/PassBase.td"

class Common_Pass<string name> : Pass<"trace-" # name, "::mlir::ModuleOp">;

def DeviceOption
    : Option<"forGpu", "for-gpu", "bool", "false", "Compile for a GPU">;

def LowerAggregatesPass : Common_Pass<"lower-aggregates"> {
  let summary = "Lower TOSA, and the ops that bufferization does not take";
  let options = [DeviceOption];
}

def DropFastMathPass : Common_Pass<"drop-fast-math"> {
  let summary = "Drop the flags that let a result depend on what is fused";
}

def CheckSizesPass : Common_Pass<"check-sizes"> {
  let summary = "Check tensors' sizes, before folding takes them to agree";
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::LLVM::LLVMDialect",
    "::mlir::scf::SCFDialect",
    "::mlir::tensor::TensorDialect",
  ];
}

def SeparateProductsPass : Common_Pass<"separate-products"> {
  let summary = "Give the probes in a matrix product a copy of it";
  let dependentDialects = ["::mlir::memref::MemRefDialect"];
}

def GuardUnusedPass : Common_Pass<"guard-unused"> {
  let summary = "Keep the ops that only probes need from failing";
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect",
    "::mlir::tensor::TensorDialect",
  ];
}

def FusePass : Common_Pass<"fuse"> {
  let summary = "Fuse views, and elementwise ops that nothing else reads";
  let dependentDialects = [
    "::mlir::affine::AffineDialect",
    "::mlir::memref::MemRefDialect",
  ];
}

def BufferizePass : Common_Pass<"bufferize"> {
  let summary = "Bufferize in linear time, and free buffers at their last use";
  let options = [DeviceOption];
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

def InsertChecksPass : Common_Pass<"insert-checks"> {
  let summary = "Turn bad indices, sizes and divisors into located errors";
  let options = [DeviceOption];
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect",
  ];
}

def PackSignaturesPass : Common_Pass<"pack-signatures"> {
  let summary = "Pass long lists of arguments and results in memory";
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect",
  ];
}

def LowerMathPass : Common_Pass<"lower-math"> {
  let summary = "Choose polynomials or libm for math functions";
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::func::FuncDialect",
    "::mlir::vector::VectorDialect",
  ];
}

def VerifyLoweredPass : Common_Pass<"verify-lowered"> {
  let summary = "Report the ops that no step could lower";
  let options = [DeviceOption];
}

#endif // SONDE_REFERENCE_CODEGEN_PASSES_TD
