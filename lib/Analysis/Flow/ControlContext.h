//===- ControlContext.h - Where, and how often, an op runs ------*- C++ -*-===//

#ifndef SONDE_ANALYSIS_FLOW_CONTROLCONTEXT_H
#define SONDE_ANALYSIS_FLOW_CONTROLCONTEXT_H

#include "Analysis/Flow/Calls.h"
#include "Analysis/Rules/RuleMatcher.h"

namespace sonde::flow {

/// Tells host code from device code, and what runs repeatedly from what runs
/// once, through callers too.
class ControlContext {
public:
  ControlContext(const CallIndex &calls, rules::RuleMatcher &rules);

  /// Returns true inside a kernel or the body of an elementwise op, and in a
  /// function that is called only from there.
  bool isDeviceCode(mlir::Operation *op);

  /// Returns a kernel that holds `op` or may call its way to it, or null.
  mlir::Operation *getKernel(mlir::Operation *op);

  /// Returns what makes host op `op` run repeatedly: a loop around it or around
  /// a call that leads to it, a backward branch, or a recursive call. Returns
  /// null if there is none.
  mlir::Operation *getLoop(mlir::Operation *op);

  /// Returns true if `branch` can leave a loop of blocks.
  bool isLoopExit(mlir::Operation *branch);

private:
  bool isInDeviceRegion(mlir::Operation *op);
  mlir::Operation *getLocalLoop(mlir::Operation *op);
  mlir::Block *getCycle(mlir::Block *block);
  void findDeviceFunctions();
  void findKernelCallees();
  void findRepeatedFunctions();

  const CallIndex &calls;
  rules::RuleMatcher &rules;
  llvm::DenseSet<mlir::Operation *> deviceFunctions;
  llvm::DenseMap<mlir::Operation *, mlir::Operation *> repeatedFunctions,
      kernelCallees;
  llvm::DenseSet<mlir::Region *> scannedRegions;
  /// One block that stands for each cycle in a region's branches.
  llvm::DenseMap<mlir::Block *, mlir::Block *> cycles;
};

} // namespace sonde::flow

#endif // SONDE_ANALYSIS_FLOW_CONTROLCONTEXT_H
