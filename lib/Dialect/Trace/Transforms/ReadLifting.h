//===- ReadLifting.h - Keeps a read's arithmetic on the device --*- C++ -*-===//

#ifndef SONDE_DIALECT_TRACE_TRANSFORMS_READLIFTING_H
#define SONDE_DIALECT_TRACE_TRANSFORMS_READLIFTING_H

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace sonde::trace {

/// Removes a `tensor.extract` by turning each scalar that depends on it into a
/// 0-d tensor. That is possible if every such scalar is only
///
/// - computed on by elementwise ops,
/// - spread over a tensor again,
/// - used to choose between the arms of an `scf.if` that can both be run, or
/// - carried round an `scf.for`, after which it is read once.
///
/// The same ops run on the same numbers in the same order, so no bit of any
/// result changes.
class ReadLifter {
public:
  /// The ops in `mustStayOnHost` give tensors that the host reads later, so
  /// moving them would only move the sync.
  ReadLifter(unsigned maxArmOps,
             llvm::DenseSet<mlir::Operation *> mustStayOnHost)
      : maxArmOps(maxArmOps), mustStayOnHost(std::move(mustStayOnHost)) {}

  /// Changes nothing on failure. Appends the reads that it puts after loops.
  mlir::LogicalResult
  lift(mlir::tensor::ExtractOp read,
       llvm::SmallVectorImpl<mlir::tensor::ExtractOp> &newReads);

private:
  struct Plan;
  bool planUse(mlir::OpOperand &use, mlir::Operation *read, Plan &plan) const;
  bool canRunBothArms(mlir::scf::IfOp branch) const;

  unsigned maxArmOps;
  llvm::DenseSet<mlir::Operation *> mustStayOnHost;
  /// Scalars that are known to be needed on the host.
  llvm::DenseSet<mlir::Value> blocked;
};

} // namespace sonde::trace

#endif // SONDE_DIALECT_TRACE_TRANSFORMS_READLIFTING_H
