//===- ExportPlan.cpp - Writes the plan for another runtime ---------------===//

#include "Analysis/Plan/PlanJson.h"
#include "Analysis/Plan/Planner.h"
#include "Analysis/Plan/StaleProbes.h"
#include "sonde/Dialect/Trace/Transforms/Passes.h"

namespace sonde::trace {
#define GEN_PASS_DEF_EXPORTPLANPASS
#include "sonde/Dialect/Trace/Transforms/Passes.h.inc"
} // namespace sonde::trace

using namespace mlir;
using namespace sonde;

static std::string printPlan(ArrayRef<plan::ProbeInfo> probes) {
  std::string text;
  llvm::raw_string_ostream os(text);
  llvm::json::OStream json(os);
  json.object([&] {
    json.attribute("format", plan::kFormatName);
    json.attribute("format_version", plan::kFormatVersion);
    json.attributeArray("probes", [&] {
      for (const plan::ProbeInfo &probe : probes)
        json.object([&] { plan::printProbe(json, probe); });
    });
  });
  return text + '\n';
}

namespace {
struct ExportPlanPass : trace::impl::ExportPlanPassBase<ExportPlanPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(exportPlan()))
      signalPassFailure();
  }

  LogicalResult exportPlan();
};
} // namespace

LogicalResult ExportPlanPass::exportPlan() {
  Location loc = getOperation().getLoc();
  if (output.empty())
    return emitError(loc, "trace-export-plan needs the option output=FILE");
  FailureOr<rules::RuleSet> ruleSet =
      rules::RuleSet::load(&getContext(), ruleFiles);
  if (failed(ruleSet))
    return failure();
  plan::dropStaleProbes(getOperation());
  std::vector<plan::ModulePlan> plans = plan::groupProbes(getOperation());
  if (plans.empty())
    return emitError(loc, "there are no probes; run trace-insert-debug first");
  if (plans.size() > 1)
    return emitError(loc, "several modules have probes, and a plan is of one");

  rules::RuleMatcher rules(*ruleSet);
  flow::ValueFlow flow(getOperation(), rules);
  plan::ModulePlan &found = plans.front();
  auto always = [](trace::DebugOp) { return true; };
  plan::completePlan(found, flow, always, libraryPaths);
  for (auto [probe, info] : llvm::zip_equal(found.probes, found.infos))
    if (info.isExit() && !keepExits)
      probe.op.erase();
  return plan::writePlanFile(loc, output, printPlan(found.infos),
                             plan::kFormatName, "plan");
}
