//===- Placement.h - Where each value lives ---------------------*- C++ -*-===//

#ifndef SONDE_ANALYSIS_HOSTSYNC_PLACEMENT_H
#define SONDE_ANALYSIS_HOSTSYNC_PLACEMENT_H

#include "Analysis/Flow/ControlContext.h"
#include "Analysis/HostSync/Buffers.h"
#include "Analysis/Sequences/SequenceAnalysis.h"
#include "sonde/Analysis/HostSyncOptions.h"
#include "llvm/ADT/SmallBitVector.h"

namespace sonde::host_sync {

/// Says that a value is on the device on some path. A value with no fact is
/// known to the host. In
///
///   func.func private @pick(%a: tensor<f32>, %b: tensor<f32>) -> tensor<f32> {
///     return %a : tensor<f32>
///   }
///
/// `%a` has an `origin` if any call passes a device tensor. Its `arguments` are
/// {0}, so the result of a call is on the device only if that call's first
/// operand is.
struct PlacementFact {
  /// The first device value that this one is computed from, in some call.
  mlir::Value origin;
  /// The value is on the device whatever its function is passed.
  bool isUnconditional = false;
  /// The arguments of its function that it is computed from.
  llvm::SmallBitVector arguments;
};

class PlacementAnalysis : public flow::FlowAnalysis<PlacementFact> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PlacementAnalysis)

  /// `sequences` must be solved, and may be null if there are no unpacks.
  PlacementAnalysis(mlir::DataFlowSolver &solver, const flow::ValueFlow &flow,
                    const sequences::SequenceAnalysis *sequences,
                    flow::ControlContext &control, rules::RuleMatcher &rules,
                    const HostSyncOptions &options)
      : FlowAnalysis(solver), flow(flow), calls(flow.getCallIndex()),
        sequences(sequences), control(control), rules(rules), options(options) {
  }

  mlir::LogicalResult initialize(mlir::Operation *root) override;

  /// Returns null if `value` is on the host.
  mlir::Value getOrigin(mlir::Value value) const {
    const PlacementFact *fact = lookup(value);
    return fact ? fact->origin : nullptr;
  }

  /// Returns where `trace.placement` says that `value` is.
  std::optional<trace::Placement> getStatedPlacement(mlir::Value value) const;

  /// Returns true if in some one call `onDevice` is on the device while
  /// `onHost` is not. Each may be on the device in other calls.
  bool canBeApart(mlir::Value onDevice, mlir::Value onHost) const;

  /// Returns true for a buffer that is on the device only as its tensor was,
  /// and not by its type or its allocation.
  bool isInferred(mlir::Value value) const;
  /// The same, for an argument of a public function or a view of one.
  bool isInferredArgument(mlir::Value value) const;
  /// Returns true for an integer that is wherever the buffer at it is.
  bool isAddress(mlir::Value value) const { return buffers->isAddress(value); }
  /// Returns true if a copy between the two crosses to or from the host, though
  /// device code has used `other` too.
  bool isHostEndOfCopy(mlir::Value onDevice, mlir::Value other) const;
  /// Returns true if `op` is in a loop that stands for device code.
  bool isInElementLoop(mlir::Operation *op) const;
  /// Returns true if `reader` sees such a buffer while it is still the host's.
  bool isNotYetOnDevice(mlir::Value buffer, mlir::Operation *reader) const;
  /// Returns true if `buffer` is, on some path, one that is on the host.
  bool mayBeHostBuffer(mlir::Value buffer) const;

private:
  /// Returns where `value` is regardless of what it is computed from.
  std::optional<trace::Placement> getFixedPlacement(mlir::Value value);
  bool isMoved(mlir::Value value) const;
  bool startsOnDevice(mlir::Value value);
  void findAcceleratedTraces();
  void seed(mlir::Value value);
  void seedDeviceWork(llvm::ArrayRef<mlir::Operation *> work);

  void propagate(mlir::Value value, const PlacementFact &fact) override;
  void join(mlir::Value target, mlir::Value origin, bool isUnconditional,
            const llvm::SmallBitVector &arguments = {});
  void join(mlir::Value target, mlir::Value from);
  void passToUser(mlir::OpOperand &use);
  void passToCallee(mlir::OpOperand &use, mlir::BlockArgument argument);
  void passToCaller(const PlacementFact &fact, mlir::OpResult result);
  bool isHostAllocation(mlir::Value buffer) const;
  void seedBuffers();
  void seedArguments(llvm::SetVector<mlir::Value> &used);
  void passToBuffers(mlir::OpOperand &use);
  void passToGlobal(mlir::Operation *op, const PlacementFact &fact);
  /// Says that `writer` puts what `fact` describes into `buffer`, and so into
  /// all that it is a view of, here and in the callers.
  void store(mlir::Value buffer, const PlacementFact &fact,
             mlir::Operation *writer);
  void storeInCallers(mlir::BlockArgument argument, const PlacementFact &fact);
  bool hasKnownContents(trace::UnpackSequenceOp unpack) const;

  const flow::ValueFlow &flow;
  const flow::CallIndex &calls;
  const sequences::SequenceAnalysis *sequences;
  flow::ControlContext &control;
  rules::RuleMatcher &rules;
  const HostSyncOptions &options;
  std::optional<Buffers> buffers;
  llvm::DenseSet<mlir::Value> inferredOrigins, usedByDeviceCode;
  struct Stored {
    PlacementFact fact;
    llvm::SmallSetVector<mlir::Operation *, 2> writers;
  };
  llvm::DenseMap<mlir::Value, Stored> stored;
  /// The buffers of its call that an operand has turned out to be stored in.
  llvm::DenseMap<mlir::OpOperand *, llvm::SmallSetVector<mlir::Value, 1>>
      storeEdges;
  llvm::DenseSet<mlir::Operation *> acceleratedTraces;
  /// The results of its call that an operand has turned out to reach.
  llvm::DenseMap<mlir::OpOperand *, llvm::SmallSetVector<mlir::Value, 1>>
      summaryEdges;
};

} // namespace sonde::host_sync

#endif // SONDE_ANALYSIS_HOSTSYNC_PLACEMENT_H
