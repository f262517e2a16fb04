//===- Exits.h - Where values leave a program -------------------*- C++ -*-===//

#ifndef SONDE_ANALYSIS_PLAN_EXITS_H
#define SONDE_ANALYSIS_PLAN_EXITS_H

#include "Analysis/Plan/Planner.h"

namespace sonde::plan {

struct ExitProbe {
  trace::DebugOp op;
  Exit kind;
  /// The argument that the value is the new content of, or nothing.
  std::string updatedInput;
  /// The name of the result that it is, or nothing.
  std::string result = {};
};

struct Exits {
  std::vector<ExitProbe> probes;
  /// If false, some exits have no probe, and the first NaN that is made counts.
  bool areAllSeen = true;
};

/// Puts a probe on each float that a function returns to an unknown caller,
/// stores in an argument or a global, prints, or gives to an external function
/// or a marked op. It keeps those for which `canSee` holds.
Exits insertExits(const ModulePlan &found, const flow::ValueFlow &flow,
                  llvm::function_ref<bool(trace::DebugOp)> canSee);

} // namespace sonde::plan

#endif // SONDE_ANALYSIS_PLAN_EXITS_H
