//===- ReadUses.h - What a value read from the device decides ---*- C++ -*-===//

#ifndef SONDE_ANALYSIS_HOSTSYNC_READUSES_H
#define SONDE_ANALYSIS_HOSTSYNC_READUSES_H

#include "Analysis/HostSync/Placement.h"

namespace sonde::host_sync {

struct ReadUse {
  trace::SyncKind kind;
  mlir::Operation *user;
};

/// Follows the results of `reads` through host arithmetic, control flow and
/// calls, and returns the weightiest use of each read that has one: a loop
/// bound, then a branch, a size, an assertion and a print. It takes time linear
/// in the program, however many reads share a path.
llvm::DenseMap<mlir::Operation *, ReadUse>
findReadUses(llvm::ArrayRef<mlir::Operation *> reads,
             const flow::ValueFlow &flow, const PlacementAnalysis &placement,
             flow::ControlContext &control, rules::RuleMatcher &rules);

} // namespace sonde::host_sync

#endif // SONDE_ANALYSIS_HOSTSYNC_READUSES_H
