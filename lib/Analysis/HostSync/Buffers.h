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

  /// Returns true for a parallel loop that is not mapped yet, and only computes
  /// elements. It stands for the linalg op that it was.
  bool isElementLoop(mlir::Operation *op) const {
    return elementLoops.contains(op);
  }

  /// Returns true for an integer that stands for a buffer.
  bool isAddress(mlir::Value value) const { return addresses.contains(value); }
  /// Returns true if `result` stands for the same buffer as such an operand.
  bool passesAddressTo(mlir::Value result) const;

  /// Returns the buffers of the same function that `buffer` may be, or be a
  /// view of.
  llvm::SmallVector<mlir::Value, 2> getSources(mlir::Value buffer) const;
  /// Returns the results of all the ops that read the global which `op` names.
  llvm::ArrayRef<mlir::Value> getGlobalReads(mlir::Operation *op) const;

private:
  bool isMemory(mlir::Value value) const;
  llvm::SmallVector<mlir::Value> selectMemory(mlir::ValueRange values) const;
  bool addAliases(mlir::Operation *root);
  void addAliasesOfCalls();
  llvm::SetVector<mlir::Value> getAllSources(mlir::Value buffer) const;
  mlir::Attribute getGlobal(mlir::Operation *op) const;
  bool isOnlyRead(mlir::Value parameter);
  void addRegions(mlir::Operation *op, Use &use) const;
  void addLaunch(mlir::Operation *op, mlir::Operation *kernel, Use &use);

  const flow::ValueFlow &flow;
  rules::RuleMatcher &rules;
  llvm::DenseSet<mlir::Value> addresses;
  llvm::MapVector<mlir::Operation *, Use> uses;
  llvm::DenseMap<mlir::Value, llvm::SmallVector<mlir::Value, 1>> forwarded;
  llvm::DenseMap<mlir::Attribute, llvm::SmallVector<mlir::Value, 1>> globals;
  /// For the calls that return a global's buffer.
  llvm::DenseMap<mlir::Operation *, mlir::Attribute> returnedGlobals;
  /// By their function, the operands that return a buffer.
  llvm::MapVector<mlir::Operation *, llvm::SmallVector<mlir::OpOperand *, 1>>
      returns;
  llvm::DenseMap<mlir::Value, bool> onlyRead;
  llvm::DenseSet<mlir::Operation *> elementLoops;
};

} // namespace sonde::host_sync

#endif // SONDE_ANALYSIS_HOSTSYNC_BUFFERS_H
