//===- Passes.td - Passes of the trace dialect -------------*- tablegen -*-===//

#ifndef SONDE_DIALECT_TRACE_TRANSFORMS_PASSES_TD
#define SONDE_DIALECT_TRACE_TRANSFORMS_PASSES_TD

include "sonde/Analysis/Options.td"

class Trace_Pass<string flag> : Pass<flag, "::mlir::ModuleOp">;
// It runs on a module, or on any function.
class Trace_NestablePass<string flag> : Pass<flag>;

def InsertDebugPass : Trace_NestablePass<"trace-insert-debug"> {
  let summary = "Put a named probe before and after each computing op";
  let description = [{
    Works on any dialect, registered or not. It skips constants, unpacks,
    checks, terminators and probes, and by default decompositions and the
    bodies of linalg ops and kernels. An op that has its probes gets no more.

    Probes are named `debug_{pre,post}_<op><n>`. An op's number does not depend
    on the selectors, so runs with different selectors line up.

    Nested on a function, it puts that function's name before `<op>`, and a
    selector may match nothing.

    An op is probed if it meets every kind of selector that is given, and any
    one entry of each. An entry that matches no op is an error. Where an op's
    verifier refuses probes in its regions, they are left out with a warning.

    ```mlir
    trace.debug pre "debug_pre_arith_addf1" of "arith.addf"
        operands(%a, %b) : f32, f32
    %0 = arith.addf %a, %b : f32
    trace.debug post "debug_post_arith_addf1" of "arith.addf"
        results(%0) : f32 operands(%a, %b) : f32, f32
    ```
  }];
  let dependentDialects = ["::sonde::trace::TraceDialect"];
  let options = [
    Option<"pre", "pre", "bool", "true", "Probe before each op">,
    Option<"post", "post", "bool", "true", "Probe after each op">,
    ListOption<"ops", "ops", "std::string",
               "Only these ops: patterns such as linalg.* or matmul">,
    ListOption<"functions", "functions", "std::string",
               "Only in these functions: patterns for their names">,
    ListOption<"sources", "sources", "std::string",
               "Only ops from here: FILE, FILE:LINE or FILE:FIRST-LAST">,
    Option<"depth", "depth", "unsigned", "0",
           "How many levels of fusions and decompositions to look inside">,
    Option<"fusions", "fusions", "bool", "false",
           "Look inside the fusions of nvFuser and torch.compile, at any depth">,
    Option<"kernels", "kernels", "bool", "false",
           "Also probe the bodies of linalg ops and kernels">,
    RulesOption,
    Option<"outermost", "outermost", "::sonde::trace::WholeLoops",
           "::sonde::trace::WholeLoops::None",
           "Loops to probe from outside, with the buffers that they use",
           [{::llvm::cl::values(
             clEnumValN(::sonde::trace::WholeLoops::None, "none", "No loop"),
             clEnumValN(::sonde::trace::WholeLoops::All, "all", "Every loop"),
             clEnumValN(::sonde::trace::WholeLoops::Scalar, "scalar",
                        "Nests that take large arrays an element at a time"),
             clEnumValN(::sonde::trace::WholeLoops::Parallel, "parallel",
                        "Loops whose iterations have no order"))}]>,
  ];
}

def StripDebugPass : Trace_NestablePass<"trace-strip-debug"> {
  let summary = "Remove every probe";
  let description = [{
    After `trace-insert-debug`, this gives back the module exactly as it was.
  }];
}

def InlineCallsPass : Trace_Pass<"trace-inline-calls"> {
  let summary = "Inline calls in a program of any dialect, registered or not";
  let description = [{
    Run it before `trace-insert-debug` on a program from JAX, which shares one
    function among all the calls of a library routine. Each op then has the
    line, the scope and the phase of its own call, and its own probes.

    It inlines each `func.call` of a function with one block, unless that is
    recursive. MLIR's `inline` refuses functions that hold unregistered ops.
  }];
}

def ExportPlanPass : Trace_Pass<"trace-export-plan"> {
  let summary = "Write what is known of the probes, for another runtime";
  let description = [{
    Writes the plan as JSON: each probe's name, source line and values, and
    which value comes from which. After the probes it lists the program's
    exits, in the order of the text. With `keep-exits` each stays in the
    module as a probe, so that a runtime meets it as it meets the others.

    A runtime that executes the module in its own way hands the plan and what
    it sees to the functions of `sonde-c/Run.h`, which store and judge them.
  }];
  let options = [
    Option<"output", "output", "std::string", "", "The file to write">,
    Option<"keepExits", "keep-exits", "bool", "false",
           "Leave a probe named exit at each exit">,
    RulesOption,
    LibraryPathsOption,
  ];
}

def AttachHeadersPass : Trace_Pass<"trace-attach-headers"> {
  let summary = "Copy the headers of a recorded run onto the probes";
  let description = [{
    Gives each probe the last header that a callback returned for it. A probe
    that returned none in this run loses any that it had.

    It is an error if the run is of another program. It is a warning if the run
    is incomplete, or if only some of the probes are in both.
  }];
  let options = [
    Option<"runFolder", "run", "std::string", "", "The run folder">,
    Option<"moduleIndex", "module", "int", "-1",
           "Which of the run's modules this is; by default, the best match">,
  ];
}

def AnnotateUnpackPass : Trace_NestablePass<"trace-annotate-unpack"> {
  let summary = "Say what each element of each unpack is";
  let description = [{
    Sets `element_types` on every `trace.unpack_sequence`. An entry is a tensor
    such as `cpu f32[3]`, a number such as `int 4` or `float ?`, `Collection`,
    `None` or `unknown`.

    What a result's type leaves open is inferred through packs, nested
    collections, calls, regions and block arguments, and from a forward into
    its backward. Where paths differ, only what they share is given.

    A count or a type that disagrees with a producer is an error, with a note
    at that producer.
  }];
  let options = [RulesOption];
}

def CheckHostSyncPass : Trace_NestablePass<"trace-check-host-sync"> {
  let summary = "Report where the host waits for the device";
  let description = [{
    Works out where each value lives, on all paths and with no device, and
    reports each op at which the host has to wait. Level 0 does nothing, level 1
    warns, and level 2 reports every sync as an error and then fails. It also fails
    for the ops of a dialect that no rule covers, of which level 1 warns.

    Nested on a function, it sees neither callers nor callees. It takes the
    function for a public one in host code, and each callee for an external one,
    and reports no stale waiver.
  }];
  let options = [
    Option<"level", "level", "::sonde::SyncLevel",
           "::sonde::SyncLevel::Off", "What to do about a sync",
           "::sonde::host_sync::getSyncLevelValues()">,
    Option<"notes", "notes", "bool", "true", "Explain each sync in notes">,
    Option<"showPlacement", "show-placement", "bool", "false",
           "Write where each value lives into the IR, at any level">,
  ] # SyncOptions;
}

def ReduceHostSyncPass : Trace_NestablePass<"trace-reduce-host-sync"> {
  let summary = "Remove the host syncs that are provably safe to remove";
  let description = [{
    Removes a `tensor.extract` of a device tensor if all that is computed from
    it can stay on the device, as 0-d tensors:

    - Scalar arithmetic that ends in a splat or a fill ends in a broadcast.
    - An `scf.if` on the value becomes a select, if its arms hold only a few
      elementwise ops of static shape that are safe to run either way.
    - A value that an `scf.for` carries, such as a sum, is read once after it.

    Results keep every bit. A read stays if any of its uses needs the host, if
    removing it would make a later read a sync, if it would become
    several reads, or if it is waived. `trace-check-host-sync` lists those that
    are left.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::linalg::LinalgDialect",
    "::mlir::tensor::TensorDialect",
  ];
  let options = [
    Option<"maxArmOps", "max-arm-ops", "unsigned", "8",
           "How many ops the arms of a branch may hold together">,
  ] # SyncOptions;
}

#endif // SONDE_DIALECT_TRACE_TRANSFORMS_PASSES_TD
