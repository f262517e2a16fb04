//===- StaleProbes.h - Probes that were left behind -------------*- C++ -*-===//

#ifndef SONDE_ANALYSIS_PLAN_STALEPROBES_H
#define SONDE_ANALYSIS_PLAN_STALEPROBES_H

#include "mlir/IR/Operation.h"

namespace sonde::plan {

/// Tiling and fusion copy an op, and then only its probes keep the original
/// alive. What they would see is not what the program computes, so this takes
/// those values out of the probes, with a warning.
void dropStaleProbes(mlir::Operation *root);

} // namespace sonde::plan

#endif // SONDE_ANALYSIS_PLAN_STALEPROBES_H
