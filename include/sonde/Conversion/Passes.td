//===- Passes.td - Lowerings of the trace dialect ----------*- tablegen -*-===//

#ifndef SONDE_CONVERSION_PASSES_TD
#define SONDE_CONVERSION_PASSES_TD

include "sonde/Analysis/Options.td"

def LowerDebugPass : Pass<"trace-lower-debug", "::mlir::ModuleOp"> {
  let summary = "Turn probes into calls to the Sonde runtime";
  let description = [{
    Replaces each `trace.debug` with a call that ends in `libsonde_runtime.so`.
    It may run before or after bufferization. What it adds is lowered by
    `one-shot-bufferize`, `finalize-memref-to-llvm`, `convert-func-to-llvm` and
    `reconcile-unrealized-casts`.

    Scalars, vectors, tensors and strided memrefs in host memory reach the
    callbacks with their data. Any other value reaches them as a type alone,
    with a warning here. A probe inside a GPU kernel is an error.

    Probes with the same types share one helper function. The descriptors live
    in its frame, so a probe in a loop does not grow the stack.
  }];
  let dependentDialects = [
    "::mlir::bufferization::BufferizationDialect",
    "::mlir::func::FuncDialect",
    "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect",
  ];
  let options = [
    Option<"to", "to", "::sonde::DebugLowering",
           "::sonde::DebugLowering::Calls", "What a probe becomes",
           [{::llvm::cl::values(
             clEnumValN(::sonde::DebugLowering::Calls, "calls",
                        "A call to the runtime"))}]>,
    RulesOption,
    LibraryPathsOption,
  ];
}

#endif // SONDE_CONVERSION_PASSES_TD
