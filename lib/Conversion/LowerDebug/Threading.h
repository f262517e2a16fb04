//===- Threading.h - Carries one value through a program --------*- C++ -*-===//

#ifndef SONDE_CONVERSION_LOWERDEBUG_THREADING_H
#define SONDE_CONVERSION_LOWERDEBUG_THREADING_H

#include "Analysis/Rules/RuleMatcher.h"
#include "Support/SymbolUsers.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/SetVector.h"

namespace sonde::lower_debug {

/// Gives the functions, calls, branches and loops that lead to some ops one
/// more value, the state, which those ops may then replace.
class StateThreader {
public:
  struct Hooks {
    mlir::Type type;
    /// Builds the state at the start of an entry function.
    llvm::function_ref<mlir::Value(mlir::ImplicitLocOpBuilder &)> start;
    /// Returns the state after one of the users, and may build in front of it.
    llvm::function_ref<mlir::Value(mlir::Operation *, mlir::Value)> update;
    /// Turns the state into an entry function's last result.
    llvm::function_ref<mlir::Value(mlir::ImplicitLocOpBuilder &, mlir::Value)>
        finish;
    /// Takes an op that runs on each shard, and whose body now has the state as
    /// its last argument and yields it. Returns the one state after it.
    llvm::function_ref<mlir::Value(mlir::Operation *)> joinShards;
  };

  /// `canJoinShards` says whether the state can enter an op that runs on each.
  StateThreader(mlir::ModuleOp module, rules::RuleMatcher &rules,
                std::function<bool(mlir::Operation *)> canJoinShards);

  /// Returns an op around `op`, or around a call that leads to it, that the
  /// state cannot enter and leave. Returns null if there is none.
  mlir::Operation *findObstacle(mlir::Operation *op);

  /// `user` must have no obstacle.
  void addUser(mlir::Operation *user);
  /// Returns true if the state passes through the regions or the callee of
  /// `op`.
  bool carries(mlir::Operation *op) const { return carriers.contains(op); }

  bool isCalled(mlir::Operation *function) const {
    return !symbolUsers.get(function).empty();
  }

  /// Returns the entry functions: those that are public or have no caller.
  llvm::SmallVector<mlir::Operation *> run(const Hooks &hooks);

private:
  bool canCarry(mlir::Region &region);
  mlir::Operation *findLocalObstacle(mlir::Operation *op);
  void threadRegion(mlir::Region &region, mlir::Value state,
                    const Hooks &hooks);
  mlir::Value threadOp(mlir::Operation *op, mlir::Value state,
                       const Hooks &hooks);

  mlir::ModuleOp module;
  rules::RuleMatcher &rules;
  std::function<bool(mlir::Operation *)> canJoinShards;
  mlir::SymbolTableCollection symbolTables;
  SymbolUsers symbolUsers;
  llvm::DenseMap<mlir::Operation *, mlir::Operation *> blockedFunctions;
  llvm::DenseSet<mlir::Operation *> users, carriers;
};

} // namespace sonde::lower_debug

#endif // SONDE_CONVERSION_LOWERDEBUG_THREADING_H
