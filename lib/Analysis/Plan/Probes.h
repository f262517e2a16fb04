//===- Probes.h - The names of probes in a run ------------------*- C++ -*-===//

#ifndef SONDE_ANALYSIS_PLAN_PROBES_H
#define SONDE_ANALYSIS_PLAN_PROBES_H

#include "sonde/Dialect/Trace/IR/TraceOps.h"

namespace sonde::plan {

struct NamedProbe {
  trace::DebugOp op;
  std::string name;
};

/// Lists the probes in `root` in program order, under names that are unique.
/// Inlining copies probes and Thunder's own names can collide, so the second
/// probe called `name` becomes `name#2`.
std::vector<NamedProbe> listProbes(mlir::Operation *root);

/// Some ops limit what their regions hold. This runs the verifier of `op`
/// alone, and returns its complaint.
std::optional<std::string> findComplaint(mlir::Operation *op);

} // namespace sonde::plan

#endif // SONDE_ANALYSIS_PLAN_PROBES_H
