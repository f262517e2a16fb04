//===- LowerDebug.cpp - Chooses what probes become ------------------------===//

#include "Analysis/HostSync/SyncSites.h"
#include "Analysis/Plan/PlanJson.h"
#include "Analysis/Plan/ProbeData.h"
#include "Analysis/Plan/StaleProbes.h"
#include "Conversion/DebugToCalls/DebugToCalls.h"
#include "Conversion/DebugToCalls/ValueLayout.h"
#include "Conversion/DebugToLinalg/DebugToLinalg.h"
#include "Conversion/DebugToStablehlo/DebugToStablehlo.h"
#include "Conversion/LowerDebug/LoopConditions.h"
#include "Conversion/LowerDebug/Threading.h"
#include "Dialect/Trace/IR/Statements.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "sonde/Conversion/Passes.h"

namespace sonde {
#define GEN_PASS_DEF_LOWERDEBUGPASS
#include "sonde/Conversion/Passes.h.inc"
} // namespace sonde

using namespace mlir;
using namespace sonde;
using namespace sonde::lower_debug;
using host_sync::SyncAnalysis;
using trace::DebugOp;

/// A tensor is on the host when it is compiled for one, and so is a buffer that
/// stands for a tensor. A buffer that started on a device stays there.
static bool isDeviceBuffer(Value value, const SyncAnalysis &analysis) {
  Value origin = analysis.getPlacement().getOrigin(value);
  return origin && isa<BaseMemRefType>(origin.getType()) &&
         !analysis.getPlacement().isInferred(value) &&
         !analysis.getPlacement().isAddress(value);
}

namespace {
struct LowerDebugPass : sonde::impl::LowerDebugPassBase<LowerDebugPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    if (to != DebugLowering::Results)
      return;
    debug_to_linalg::getDependentDialects(registry);
    OpPassManager passes(ModuleOp::getOperationName());
    if (succeeded(parsePassPipeline(tracePipeline, passes, llvm::nulls())))
      passes.getDependentDialects(registry);
  }

  void runOnOperation() override {
    if (failed(lower()))
      signalPassFailure();
  }

  /// Returns null if probes become calls.
  std::unique_ptr<TableTarget> createTableTarget() const {
    if (to == DebugLowering::Stablehlo)
      return debug_to_stablehlo::createTarget(blameOnly);
    return to == DebugLowering::Results ? debug_to_linalg::createTarget()
                                        : nullptr;
  }

  LogicalResult prepare(const rules::RuleSet &ruleSet);
  LogicalResult lower();
  LogicalResult lowerTraces();
  ModuleProbes makePlan(plan::ModulePlan probes, SyncAnalysis &analysis,
                        plan::ProbeData &data, const TableTarget *target);
  LogicalResult writeManifest(ArrayRef<std::string> manifests);
};
} // namespace

LogicalResult LowerDebugPass::lowerTraces() {
  OpPassManager passes(ModuleOp::getOperationName());
  if (failed(parsePassPipeline(tracePipeline, passes, llvm::nulls())))
    return emitError(getOperation().getLoc())
           << "trace-pipeline='" << tracePipeline
           << "' names a pass or an option that is not registered; lower the "
              "traces before this pass";
  if (failed(runPipeline(passes, getOperation())))
    return failure();
  if (trace::holdsStatements(getOperation()))
    return emitError(getOperation().getLoc())
           << "a trace has no place for a table, and trace-pipeline='"
           << tracePipeline << "' has not lowered it";
  return success();
}

LogicalResult LowerDebugPass::writeManifest(ArrayRef<std::string> manifests) {
  Location loc = getOperation().getLoc();
  if (manifests.size() == 1)
    return plan::writePlanFile(loc, manifest, manifests[0], table::kFormatName,
                               "manifest");
  InFlightDiagnostic diag = emitError(loc) << "cannot write the manifest '"
                                           << manifest << "': ";
  if (to == DebugLowering::Calls)
    return diag << "it needs to=results or to=stablehlo";
  if (manifests.empty())
    return diag << "there are no probes; run trace-insert-debug first";
  return diag << "several modules have probes";
}

ModuleProbes LowerDebugPass::makePlan(plan::ModulePlan probes,
                                      SyncAnalysis &analysis,
                                      plan::ProbeData &data,
                                      const TableTarget *target) {
  std::optional<StateThreader> threader;
  if (target)
    threader.emplace(probes.module, analysis.rules,
                     [&](Operation *op) { return target->canJoinShards(op); });
  auto canRead = [&](DebugOp probe) {
    for (Value value : probe.getOperands()) {
      Type type = data.getDataType(value.getType());
      type = type ? type : value.getType();
      bool hasData = target ? target->getSummarizedType(type) != nullptr
                            : debug_to_calls::getValueLayout(type).hasData();
      // To look at a buffer on a device, the host would have to wait.
      if (!hasData || isDeviceBuffer(value, analysis))
        return false;
    }
    return threader ? !threader->findObstacle(probe)
                    : debug_to_calls::canCall(probe, analysis.control);
  };
  plan::completePlan(probes, analysis.flow, canRead, libraryPaths);

  ModuleProbes found{std::move(probes), {}};
  for (const plan::NamedProbe &probe : found.probes)
    for (Value value : probe.op->getOperands())
      if (isDeviceBuffer(value, analysis))
        found.deviceBuffers.insert(value);
  return found;
}

LogicalResult LowerDebugPass::prepare(const rules::RuleSet &ruleSet) {
  if (blameOnly && to != DebugLowering::Stablehlo)
    return emitError(getOperation().getLoc(), "blame-only needs to=stablehlo");
  plan::dropStaleProbes(getOperation());
  if (to == DebugLowering::Calls)
    return success();
  if (to == DebugLowering::Stablehlo &&
      failed(debug_to_stablehlo::checkCanBuild(getOperation())))
    return failure();
  // A trace's results have a Python structure, with no place for a table.
  if (trace::holdsStatements(getOperation()) && failed(lowerTraces()))
    return failure();
  rules::RuleMatcher rules(ruleSet);
  outlineLoopConditions(getOperation(), rules);
  return success();
}

LogicalResult LowerDebugPass::lower() {
  FailureOr<rules::RuleSet> ruleSet =
      rules::RuleSet::load(&getContext(), ruleFiles);
  if (failed(ruleSet) || failed(prepare(*ruleSet)))
    return failure();
  std::unique_ptr<TableTarget> target = createTableTarget();

  HostSyncOptions options;
  SyncAnalysis analysis(getOperation(), *ruleSet, options);
  std::vector<plan::ModulePlan> groups = plan::groupProbes(getOperation());
  bool isLegal = true;
  for (plan::ModulePlan &group : groups)
    for (plan::NamedProbe &probe : group.probes)
      if (!target &&
          failed(debug_to_calls::checkCanCall(probe, analysis.control)))
        isLegal = false;
  if (!isLegal)
    return failure();

  // The analysis holds only until the first probe is lowered.
  SmallVector<ModuleProbes, 1> modules;
  plan::ProbeData data(analysis.rules);
  for (plan::ModulePlan &group : groups)
    modules.push_back(makePlan(std::move(group), analysis, data, target.get()));
  getOperation().walk([&](DebugOp probe) { data.convertOperands(probe); });
  SmallVector<std::string> manifests;
  for (ModuleProbes &found : modules) {
    if (!target) {
      debug_to_calls::lowerToCalls(found);
      continue;
    }
    FailureOr<std::string> text =
        lowerToTable(found, analysis.rules, *target, values);
    if (failed(text))
      return failure();
    manifests.push_back(std::move(*text));
  }
  return manifest.empty() ? success() : writeManifest(manifests);
}
