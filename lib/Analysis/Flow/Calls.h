//===- Calls.h - Functions and the calls between them -----------*- C++ -*-===//

#ifndef SONDE_ANALYSIS_FLOW_CALLS_H
#define SONDE_ANALYSIS_FLOW_CALLS_H

#include "mlir/IR/Operation.h"
#include "llvm/ADT/MapVector.h"

namespace sonde::flow {

/// Returns true for an op with the function interface, and for an unregistered
/// op that has a `sym_name`, a `function_type` and one region.
bool isFunction(mlir::Operation *op);
bool isPublic(mlir::Operation *function);

/// Returns the function that holds `op`, or null.
mlir::Operation *getEnclosingFunction(mlir::Operation *op);

llvm::StringRef getFunctionName(mlir::Operation *function);

/// An index of the calls whose callee is a name or a constant. Unlike
/// `mlir::CallGraph` it lists call sites, and reads programs in generic form,
/// where an unregistered op with a `callee` symbol is a call.
class CallIndex {
public:
  explicit CallIndex(mlir::Operation *root);

  /// Every function, in program order.
  auto getFunctions() const { return llvm::make_first_range(functions); }

  /// Returns the function that `op` calls, or null. It may have no body.
  mlir::Operation *getCallee(mlir::Operation *op) const {
    return callees.lookup(op);
  }

  /// Returns the calls of `function`, and the calls in it.
  llvm::ArrayRef<mlir::Operation *> getCallers(mlir::Operation *function) const;
  llvm::ArrayRef<mlir::Operation *> getCalls(mlir::Operation *function) const;

  /// Returns true if `function` is public, or its address is taken.
  bool hasUnknownCallers(mlir::Operation *function) const;
  bool isAddressTaken(mlir::Operation *function) const;

  /// Returns the operands of a call that become the callee's arguments.
  static mlir::OperandRange getArguments(mlir::Operation *call);

private:
  struct Function {
    llvm::SmallVector<mlir::Operation *, 1> callers, calls;
    bool isPublic = false, isAddressTaken = false;
  };
  llvm::MapVector<mlir::Operation *, Function> functions;
  llvm::DenseMap<mlir::Operation *, mlir::Operation *> callees;
};

} // namespace sonde::flow

#endif // SONDE_ANALYSIS_FLOW_CALLS_H
