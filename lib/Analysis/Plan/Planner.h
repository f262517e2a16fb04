//===- Planner.h - Works out the plan of a module ---------------*- C++ -*-===//

#ifndef SONDE_ANALYSIS_PLAN_PLANNER_H
#define SONDE_ANALYSIS_PLAN_PLANNER_H

#include "Analysis/Flow/ValueFlow.h"
#include "Analysis/Plan/Plan.h"
#include "Analysis/Plan/Probes.h"
#include "mlir/IR/BuiltinOps.h"

namespace sonde::plan {

struct ModulePlan {
  mlir::ModuleOp module;
  std::vector<NamedProbe> probes;
  /// One for each probe.
  std::vector<ProbeInfo> infos;
};

/// Returns a plan, with no `infos` yet, for each module that has probes.
std::vector<ModulePlan> groupProbes(mlir::Operation *root);

/// Puts probes on the program's exits, after the others, and fills in `infos`.
/// `canRead` says if the back end can read all of a probe's values, with no
/// sync.
void completePlan(ModulePlan &plan, const flow::ValueFlow &flow,
                  llvm::function_ref<bool(trace::DebugOp)> canRead,
                  llvm::ArrayRef<std::string> libraryPaths);

} // namespace sonde::plan

#endif // SONDE_ANALYSIS_PLAN_PLANNER_H
