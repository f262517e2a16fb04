//===- Rules.cpp - Fuzzes rules, waiver and baseline files ----------------===//

#include "Analysis/HostSync/Waivers.h"
#include "Fuzz.h"
#include "Verdict/Report/Baseline.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "sonde/Analysis/HostSync.h"
#include "sonde/Dialect/Trace/IR/TraceDialect.h"

using namespace mlir;
using namespace sonde::host_sync;
using namespace sonde::report;

/// Ops of many forms, for the rules' selectors to miss.
static constexpr StringLiteral kProgram = R"mlir(
func.func @main(%x: tensor<4xf32>, %b: !npu.buffer, %i: index) {
  "npu.zero"() : () -> ()
  %0 = "npu.fetch"(%x, %i) {mode = "async"} : (tensor<4xf32>, index) -> f32
  %1:2 = "npu.split"(%b, %0) {operandSegmentSizes = array<i32: 1, 0, 1>}
      : (!npu.buffer, f32) -> (!npu.buffer, i1)
  %2 = "npu.kernel"(%1#1) ({
  ^body(%y: f32):
    "npu.yield"(%y) : (f32) -> ()
  }, {}) : (i1) -> f32
  %3 = trace.symbol "Tensor.item"(%x) : (tensor<4xf32>) -> f64
  return
})mlir";

static ModuleOp getProgram() {
  static MLIRContext context(MLIRContext::Threading::DISABLED);
  static OwningOpRef<ModuleOp> program = [] {
    context.allowUnregisteredDialects();
    context.loadDialect<func::FuncDialect, sonde::trace::TraceDialect>();
    return parseSourceString<ModuleOp>(kProgram, &context);
  }();
  sonde::fuzz::require(static_cast<bool>(program), "the program is malformed");
  return *program;
}

bool sonde::fuzz::run(StringRef input) {
  ModuleOp program = getProgram();
  MLIRContext *context = program.getContext();
  bool hasError = false;
  ScopedDiagnosticHandler handler(context, [&](Diagnostic &diag) {
    hasError |= diag.getSeverity() == DiagnosticSeverity::Error;
  });
  auto accepts = [&](LogicalResult result) {
    require(std::exchange(hasError, false) == failed(result),
            "an error and a failure did not go together");
    return succeeded(result);
  };

  std::string path = writeFiles(input, {"file"}) / "file";
  SyncReport report;
  if (accepts(applyBaseline(path, report, context)))
    return true;
  HostSyncOptions options;
  options.waiverFiles = {path};
  if (!accepts(Waivers::load(context, options)))
    std::swap(options.waiverFiles, options.ruleFiles);
  FailureOr<HostSyncChecker> checker =
      HostSyncChecker::create(context, options);
  return accepts(checker) && accepts(checker->check(program));
}
