//===- Buffers.h - The buffers that device code uses ------------*- C++ -*-===//
//
// Bufferization leaves a buffer no mark of where its tensor was. What the
// device does with it says so instead.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_ANALYSIS_HOSTSYNC_BUFFERS_H
#define SONDE_ANALYSIS_HOSTSYNC_BUFFERS_H

#include "Analysis/Flow/ControlContext.h"
#include "Analysis/Flow/ValueFlow.h"
#include "llvm/ADT/SetVector.h"

namespace sonde::host_sync {

/// Returns true for a parallel loop that is not mapped yet. It stands for the
/// linalg op that it was, until a pass says where it runs.
bool isUnmappedParallel(mlir::Operation *op, rules::RuleMatcher &rules);

class Buffers {
public:
  Buffers(mlir::Operation *root, const flow::ValueFlow &flow,
          rules::RuleMatcher &rules);

  struct Use {
    /// These are defined outside the op.
    llvm::SmallSetVector<mlir::Value, 2> read, written;
    /// If not, what it writes is on the device only if something that it reads
    /// is.
    bool isKernel = false;
  };
  /// By the op that is, launches or stands for device code.
  const llvm::MapVector<mlir::Operation *, Use> &getUses() const {
    return uses;
  }
  const Use *findUse(mlir::Operation *op) const;

  /// Returns the buffers of the same function that `buffer` may be, or be a
  /// view of.
  llvm::SmallVector<mlir::Value, 2> getSources(mlir::Value buffer) const;
  /// Returns the results of all the ops that read the global which `op` names.
  llvm::ArrayRef<mlir::Value> getGlobalReads(mlir::Operation *op) const;

private:
  void addRegions(mlir::Operation *op, Use &use) const;
  void addLaunch(mlir::Operation *op, mlir::Operation *kernel, Use &use) const;

  const flow::ValueFlow &flow;
  rules::RuleMatcher &rules;
  llvm::MapVector<mlir::Operation *, Use> uses;
  llvm::DenseMap<mlir::Value, llvm::SmallVector<mlir::Value, 1>> forwarded;
  llvm::DenseMap<mlir::Attribute, llvm::SmallVector<mlir::Value, 1>> globals;
};

} // namespace sonde::host_sync

#endif // SONDE_ANALYSIS_HOSTSYNC_BUFFERS_H
