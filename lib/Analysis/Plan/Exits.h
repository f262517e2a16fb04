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
};

/// Puts a probe on each float that a function returns to an unknown caller,
/// stores in an argument or a global, prints, or gives to an external function.
/// If one of them cannot be seen there are none. With none, the first NaN that
/// is made counts. `canSee` is asked of each new probe.
std::vector<ExitProbe>
insertExits(const ModulePlan &found, const flow::ValueFlow &flow,
            llvm::function_ref<bool(trace::DebugOp)> canSee);

} // namespace sonde::plan

#endif // SONDE_ANALYSIS_PLAN_EXITS_H
