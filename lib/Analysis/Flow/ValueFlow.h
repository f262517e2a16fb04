//===- ValueFlow.h - Where control flow passes values on --------*- C++ -*-===//

#ifndef SONDE_ANALYSIS_FLOW_VALUEFLOW_H
#define SONDE_ANALYSIS_FLOW_VALUEFLOW_H

#include "Analysis/Flow/Calls.h"
#include "Analysis/Rules/RuleMatcher.h"

namespace sonde::flow {

/// The edges along which branches, regions, calls and returns hand a value on
/// unchanged. Every path counts, whatever its condition.
class ValueFlow {
public:
  struct Edge {
    enum Kind : uint8_t {
      /// Within a function.
      Local,
      /// From a call's operand to the callee's argument.
      Call,
      /// From a returned value to the result of one call.
      Return,
    };
    Kind kind;
    mlir::Value target;
  };

  ValueFlow(mlir::Operation *root, rules::RuleMatcher &rules);

  /// Returns nothing if the op uses the operand rather than forwards it.
  llvm::ArrayRef<Edge> getEdges(mlir::OpOperand &use) const;

  /// Returns true if edges are what defines `value`.
  bool isForwardedTo(mlir::Value value) const {
    return targets.contains(value);
  }

  /// Returns the results of `op` that no edge defines.
  mlir::ValueRange getComputedResults(mlir::Operation *op) const;

  bool isLoop(mlir::Operation *op) const { return loops.contains(op); }

  const CallIndex &getCallIndex() const { return calls; }

private:
  void addEdge(mlir::OpOperand &use, Edge::Kind kind, mlir::Value target);
  void addEdges(llvm::MutableArrayRef<mlir::OpOperand> uses, Edge::Kind kind,
                mlir::ValueRange targets);
  void addBranch(mlir::Operation *op);
  void addRegionsByRule(mlir::Operation *op, rules::RegionRole role);
  void addFunction(mlir::Operation *function);

  CallIndex calls;
  llvm::DenseMap<mlir::OpOperand *, llvm::SmallVector<Edge, 1>> edges;
  llvm::DenseSet<mlir::Value> targets;
  llvm::DenseSet<mlir::Operation *> loops;
  /// For the ops that have a result which an edge defines.
  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<mlir::Value, 0>>
      computedResults;
};

} // namespace sonde::flow

#endif // SONDE_ANALYSIS_FLOW_VALUEFLOW_H
