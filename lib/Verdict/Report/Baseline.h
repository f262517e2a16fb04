//===- Baseline.h - The syncs that a project already has --------*- C++ -*-===//
//
// An entry names a sync by its file, function, op, kind and line of code, and
// not by a line number, so it still matches after other lines move.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_VERDICT_REPORT_BASELINE_H
#define SONDE_VERDICT_REPORT_BASELINE_H

#include "Verdict/Report/SyncReport.h"

namespace sonde::report {

/// Returns `line` without what changes when code around it does: white space,
/// comments, locations, and the numbered names of MLIR and of traces.
std::string normalizeCode(llvm::StringRef line);

/// Marks the findings that the baseline at `path` lists. Each entry accepts
/// one sync, so another copy of a known sync is new.
mlir::LogicalResult applyBaseline(llvm::StringRef path, SyncReport &report,
                                  mlir::MLIRContext *context);

/// Writes the findings that are not waived. It replaces only a baseline.
mlir::LogicalResult writeBaseline(llvm::StringRef path,
                                  const SyncReport &report,
                                  mlir::MLIRContext *context);

} // namespace sonde::report

#endif // SONDE_VERDICT_REPORT_BASELINE_H
