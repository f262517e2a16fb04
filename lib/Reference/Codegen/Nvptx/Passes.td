//===- Passes.td - The steps of the GPU pipeline -----------*- tablegen -*-===//
//
// They are registered, but unstable: only the pipeline is a promise.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_REFERENCE_CODEGEN_NVPTX_PASSES_TD
#define SONDE_REFERENCE_CODEGEN_NVPTX_PASSES_TD

include "mlir/Pass/PassBase.td"

class Gpu_Pass<string name> : Pass<"trace-gpu-" # name, "::mlir::ModuleOp">;

def ExpandConstructorsPass : Gpu_Pass<"expand-constructors"> {
  let summary = "Replace the ops that upstream bufferizes only on the host";
  let dependentDialects = [
    "::mlir::affine::AffineDialect",
    "::mlir::linalg::LinalgDialect",
  ];
}

def MarkTransfersPass : Gpu_Pass<"mark-transfers"> {
  let summary = "Copy tensors where they enter or leave the device";
  let dependentDialects = ["::mlir::bufferization::BufferizationDialect"];
}

def MapToThreadsPass : Gpu_Pass<"map-to-threads"> {
  let summary = "Put all that touches device memory into launches or copies";
  let dependentDialects = [
    "::mlir::affine::AffineDialect",
    "::mlir::arith::ArithDialect",
    "::mlir::gpu::GPUDialect",
    "::mlir::linalg::LinalgDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect",
  ];
}

def MergeLaunchesPass : Gpu_Pass<"merge-launches"> {
  let summary = "Outline launches, and merge those that are independent";
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect",
    "::mlir::NVVM::NVVMDialect",
  ];
}

def UseStreamPass : Gpu_Pass<"use-stream"> {
  let summary = "Queue all device work, and wait only for what the host reads";
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

def EmitPtxPass : Gpu_Pass<"emit-ptx"> {
  let summary = "Lower the kernels through NVVM to PTX";
  let options = [
    Option<"chip", "chip", "std::string", "", "The GPU">,
    Option<"ptx", "ptx", "unsigned", "0", "The version of PTX">,
    Option<"toolkit", "toolkit", "std::string", "", "Where libdevice is">,
  ];
}

#endif // SONDE_REFERENCE_CODEGEN_NVPTX_PASSES_TD
