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

/// What the back end can do.
struct Reach {
  /// Returns true if it can record the hits of a probe.
  llvm::function_ref<bool(trace::DebugOp)> canRecord;
  /// Returns true if it can also read all of the probe's values, with no sync.
  llvm::function_ref<bool(trace::DebugOp)> canRead;
};

/// Puts probes on the program's exits, after the others, and fills in `infos`.
void completePlan(ModulePlan &plan, const flow::ValueFlow &flow, Reach reach,
                  llvm::ArrayRef<std::string> libraryPaths);

} // namespace sonde::plan

#endif // SONDE_ANALYSIS_PLAN_PLANNER_H
