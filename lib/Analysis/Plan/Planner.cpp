//===- Planner.cpp - Works out the plan of a module -----------------------===//

#include "Analysis/Plan/Planner.h"
#include "Analysis/Plan/Exits.h"
#include "Analysis/Plan/ProbeDescriber.h"
#include "Analysis/Plan/ProbeSources.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::plan;

std::vector<ModulePlan> plan::groupProbes(Operation *root) {
  llvm::MapVector<ModuleOp, std::vector<NamedProbe>> byModule;
  for (NamedProbe &probe : listProbes(root))
    byModule[probe.op->getParentOfType<ModuleOp>()].push_back(probe);

  std::vector<ModulePlan> plans;
  for (auto &[module, probes] : byModule)
    plans.push_back({module, std::move(probes), {}});
  return plans;
}

void plan::completePlan(ModulePlan &plan, const flow::ValueFlow &flow,
                        function_ref<bool(trace::DebugOp)> canRead,
                        ArrayRef<std::string> libraryPaths) {
  // From an exit, blame can go back only to an op whose results are seen.
  bool seesResults = llvm::any_of(plan.probes, [&](NamedProbe &probe) {
    return probe.op.getPhase() == trace::Phase::Post;
  });
  Exits exits;
  if (seesResults)
    exits = insertExits(plan, flow, canRead);
  for (const ExitProbe &exit : exits.probes)
    plan.probes.push_back({exit.op, "exit"});

  plan.infos = describeProbes(plan.probes, libraryPaths);
  for (auto [probe, info] : llvm::zip_equal(plan.probes, plan.infos))
    info.isInLoop = flow.isLoop(probe.op->getParentOp());
  linkSources(plan.probes, flow, plan.infos);
  for (auto [exit, info] : llvm::zip_equal(
           exits.probes,
           MutableArrayRef(plan.infos).take_back(exits.probes.size()))) {
    info.exit = exit.kind;
    info.hasUnseenPeers = !exits.areAllSeen;
    info.values[0].variable = exit.result;
    if (!exit.updatedInput.empty())
      info.values[0].input = exit.updatedInput;
  }
}
