//===- Passes.td - Lowerings of the trace dialect ----------*- tablegen -*-===//

#ifndef SONDE_CONVERSION_PASSES_TD
#define SONDE_CONVERSION_PASSES_TD

include "sonde/Analysis/Options.td"

#ifndef SONDE_PASSES_ONLY
def ConvertTraceToLinalgPass
    : Pass<"convert-trace-to-linalg", "::mlir::ModuleOp"> {
  let summary = "Lower traces to linalg on tensors";
  let description = [{
    Lowers each symbol through its decomposition. Only probes are left of the
    trace dialect, and tensors lose their devices. Every op that cannot be
    lowered is an error at its line in the trace.

    A trace becomes a function of tensors and numbers. Collections are
    flattened, and `sonde.name` says what each argument and result is:

    | Result | Holds |
    |---|---|
    | `result_<i>` | Output `i`, counted over `flat_output` where there is one |
    | `grad_<i>` | Slot `i` of what the backward returns |
    | `saved_<i>` | What a forward saves, if its backward is not in the module |
    | `after_<name>` | An argument that is changed in place |

    A forward and its backward become one function, a training step. It takes
    the cotangents last. An argument from a collection also has a `sonde.role`,
    such as `cotangent_0` or `saved_3`.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::cf::ControlFlowDialect",
    "::mlir::complex::ComplexDialect",
    "::mlir::linalg::LinalgDialect",
    "::mlir::math::MathDialect",
    "::mlir::scf::SCFDialect",
    "::mlir::tensor::TensorDialect",
    "::mlir::ub::UBDialect",
    "::sonde::trace::TraceDialect",
  ];
  let options = [
    Option<"seed", "seed", "int64_t", "0", "The seed of random ops">,
    Option<"denseLimit", "dense-limit", "int64_t", "4194304",
           "The most steps that an embedding's gradient may take as a "
           "reduction, in place of loops over elements">,
    Option<"avoidLoops", "avoid-loops", "bool", "false",
           "Make no loops over elements, which other compilers run on the host. "
           "Scatters and scans become reductions, and a gradient past that "
           "limit a tree, which rounds otherwise than PyTorch">,
  ];
}
#endif // SONDE_PASSES_ONLY

def LowerDebugPass : Pass<"trace-lower-debug", "::mlir::ModuleOp"> {
  let summary = "Turn probes into calls to the runtime, or into a returned table";
  let description = [{
    With `to=calls`, each `trace.debug` becomes a call that ends in
    `libsonde_runtime.so`. The pass may run before or after bufferization. What
    it adds is lowered by `one-shot-bufferize`, `finalize-memref-to-llvm`,
    `convert-func-to-llvm` and `reconcile-unrealized-casts`.

    Scalars, vectors, tensors and strided memrefs in host memory reach the
    callbacks with their data. A row-major buffer in a GPU's global memory is
    copied to the host first, with `gpu.memcpy`. Any other value reaches them as
    a type alone, with a warning here. A probe inside a GPU kernel is an error.
    Each call that takes device data is a host sync.

    Probes with the same types share one helper function. The descriptors live
    in its frame, so a probe in a loop does not grow the stack.

    With `to=results`, `linalg` ops reduce each value where it lives, and each
    entry function returns a table of the findings as one more result. That
    needs no runtime and causes no host sync. The manifest says which row is
    which probe; it is kept on the result as `sonde.manifest`. `sonde collect`
    turns the two into a run folder. A trace has no place for a table, so it
    has to be lowered first, by an earlier pass or by `trace-pipeline`.

    With `to=stablehlo`, the same table is `f32`, and is computed by `stablehlo`
    ops and calls, so XLA can run it. That dialect need not be registered.

    A probe that the table cannot reach, as in a parallel loop, is an error.
  }];
  let dependentDialects = [
    "::mlir::bufferization::BufferizationDialect",
    "::mlir::func::FuncDialect",
    "::mlir::gpu::GPUDialect",
    "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect",
  ];
  let options = [
    Option<"to", "to", "::sonde::DebugLowering",
           "::sonde::DebugLowering::Calls", "What a probe becomes",
           [{::llvm::cl::values(
             clEnumValN(::sonde::DebugLowering::Calls, "calls",
                        "A call to the runtime"),
             clEnumValN(::sonde::DebugLowering::Results, "results",
                        "Rows of a table that the program returns"),
             clEnumValN(::sonde::DebugLowering::Stablehlo, "stablehlo",
                        "The same, computed in StableHLO"))}]>,
    RulesOption,
    LibraryPathsOption,
    Option<"manifest", "manifest", "std::string", [{""}],
           "For a table, a file to write the manifest to">,
    Option<"tracePipeline", "trace-pipeline", "std::string",
           [{"convert-trace-to-linalg{avoid-loops}"}],
           "With to=results, the passes that lower any traces that are left">,
    Option<"values", "values", "bool", "false",
           "For a table, also return each probed tensor that is outside control "
           "flow and calls, with its row as sonde.row">,
    Option<"blameOnly", "blame-only", "bool", "false",
           "With to=stablehlo, only find the NaNs and infinities of floats, "
           "which compiles faster">,
  ];
}

#endif // SONDE_CONVERSION_PASSES_TD
