//===- FlowAnalysis.h - Base of the analyses of values ----------*- C++ -*-===//

#ifndef SONDE_ANALYSIS_FLOWANALYSIS_H
#define SONDE_ANALYSIS_FLOWANALYSIS_H

#include "mlir/Analysis/DataFlowFramework.h"

namespace sonde {

/// A sparse forward analysis that pushes the state of each changed value to
/// wherever that value goes. A value that nothing reaches has no state.
///
/// `SparseForwardDataFlowAnalysis` does not fit. It sees only what dead code
/// analysis proves live, learns nothing across an unregistered op with regions,
/// and gives up on results that a region does not yield, such as those of
/// `scf.forall` and `async.execute`.
template <typename StateT>
class FlowAnalysis : public mlir::DataFlowAnalysis {
public:
  explicit FlowAnalysis(mlir::DataFlowSolver &solver)
      : DataFlowAnalysis(solver), solver(solver) {}

  mlir::LogicalResult visit(mlir::ProgramPoint *point) final {
    auto entry = changed.find(point);
    llvm::SmallVector<StateT *, 1> states = std::move(entry->second);
    changed.erase(entry);
    for (StateT *state : states) {
      state->isPending = false;
      propagate(llvm::cast<mlir::Value>(state->getAnchor()), *state);
    }
    return mlir::success();
  }

  const StateT *lookup(mlir::Value value) const {
    return solver.lookupState<StateT>(value);
  }

protected:
  /// Passes on the state of `value`, which has changed.
  virtual void propagate(mlir::Value value, const StateT &state) = 0;

  /// Applies `change`, which must be monotonic, to the state of `value`.
  void update(mlir::Value value,
              llvm::function_ref<mlir::ChangeResult(StateT &)> change) {
    auto *state = getOrCreate<StateT>(value);
    mlir::ChangeResult result = change(*state);
    propagateIfChanged(state, result);
    if (result == mlir::ChangeResult::NoChange ||
        std::exchange(state->isPending, true))
      return;
    // A block's values are visited together, as a point for each op costs
    // more than the analysis itself.
    mlir::ProgramPoint *point = getProgramPointBefore(value.getParentBlock());
    llvm::SmallVector<StateT *, 1> &states = changed[point];
    if (states.empty())
      solver.enqueue({point, this});
    states.push_back(state);
  }

private:
  mlir::DataFlowSolver &solver;
  llvm::DenseMap<mlir::ProgramPoint *, llvm::SmallVector<StateT *, 1>> changed;
};

/// The base of the states of a `FlowAnalysis`.
struct FlowState : mlir::AnalysisState {
  using AnalysisState::AnalysisState;

  /// The state has changed since it was last passed on.
  bool isPending = false;
};

} // namespace sonde

#endif // SONDE_ANALYSIS_FLOWANALYSIS_H
