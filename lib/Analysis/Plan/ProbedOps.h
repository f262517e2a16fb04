//===- ProbedOps.h - What a probed op does ----------------------*- C++ -*-===//

#ifndef SONDE_ANALYSIS_PLAN_PROBEDOPS_H
#define SONDE_ANALYSIS_PLAN_PROBEDOPS_H

#include "Analysis/Plan/Plan.h"
#include "sonde/Dialect/Trace/IR/TraceOps.h"

namespace sonde::plan {

/// Returns the op that `probe` stands beside, or null if that has been lowered
/// or moved.
mlir::Operation *findProbedOp(trace::DebugOp probe);

/// Sets the dependence of `info`, and which of its values are read and written.
void describeEffects(trace::DebugOp probe, ProbeInfo &info);

/// Returns true if each element that `op` gives or writes is a copy of an
/// operand's.
bool onlyCopies(mlir::Operation *op);

/// Returns true for an output whose old elements its op does not read.
bool isOnlyOverwritten(mlir::OpOperand &operand);

/// Returns true if `op`, which may be null, gives memory with no elements in
/// it.
bool onlyAllocates(mlir::Operation *op);

} // namespace sonde::plan

#endif // SONDE_ANALYSIS_PLAN_PROBEDOPS_H
