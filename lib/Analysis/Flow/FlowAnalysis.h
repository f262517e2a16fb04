//===- FlowAnalysis.h - Base of the analyses of values ----------*- C++ -*-===//

#ifndef SONDE_ANALYSIS_FLOW_FLOWANALYSIS_H
#define SONDE_ANALYSIS_FLOW_FLOWANALYSIS_H

#include "mlir/Analysis/DataFlowFramework.h"

#include <deque>

namespace sonde::flow {

/// What is known of the values that one block defines. The solver spends about
/// a kilobyte on each anchor, so a state for each value would cost more than
/// the rest of the analysis.
template <typename FactT>
class BlockFacts : public mlir::AnalysisState {
public:
  using AnalysisState::AnalysisState;

  struct Entry {
    mlir::Value value;
    FactT fact = {};
    bool isPending = false;
  };

  Entry *lookup(mlir::Value value) const { return index.lookup(value); }

  Entry &getOrCreate(mlir::Value value) {
    Entry *&entry = index[value];
    if (!entry)
      entry = &entries.emplace_back(Entry{value});
    return *entry;
  }

  void print(llvm::raw_ostream &os) const override {
    os << "facts of " << index.size() << " values";
  }

  /// The facts that have changed since they were last passed on.
  llvm::SmallVector<Entry *, 2> pending;

private:
  llvm::SmallDenseMap<mlir::Value, Entry *, 8> index;
  std::deque<Entry> entries;
};

/// A sparse forward analysis that pushes each changed fact to wherever its
/// value goes. A value that nothing reaches has no fact.
///
/// `SparseForwardDataFlowAnalysis` does not fit. It sees only what dead code
/// analysis proves live, learns nothing across an unregistered op with regions,
/// and gives up on results that a region does not yield, such as those of
/// `scf.forall` and `async.execute`.
template <typename FactT>
class FlowAnalysis : public mlir::DataFlowAnalysis {
public:
  using DataFlowAnalysis::DataFlowAnalysis;

  mlir::LogicalResult visit(mlir::ProgramPoint *point) final {
    State *state = states.lookup(point->getBlock());
    // The list grows while it is worked off.
    for (size_t i = 0; i < state->pending.size(); ++i) {
      typename State::Entry *entry = state->pending[i];
      entry->isPending = false;
      propagate(entry->value, entry->fact);
    }
    state->pending.clear();
    return mlir::success();
  }

  const FactT *lookup(mlir::Value value) const {
    State *state = states.lookup(value.getParentBlock());
    typename State::Entry *entry = state ? state->lookup(value) : nullptr;
    return entry ? &entry->fact : nullptr;
  }

protected:
  /// Passes on the fact of `value`, which has changed.
  virtual void propagate(mlir::Value value, const FactT &fact) = 0;

  /// Applies `change`, which must be monotonic, to the fact of `value`.
  void update(mlir::Value value,
              llvm::function_ref<mlir::ChangeResult(FactT &)> change) {
    State *state = getState(value.getParentBlock());
    typename State::Entry &entry = state->getOrCreate(value);
    if (change(entry.fact) == mlir::ChangeResult::NoChange ||
        std::exchange(entry.isPending, true))
      return;
    state->pending.push_back(&entry);
    if (state->pending.size() == 1)
      propagateIfChanged(state, mlir::ChangeResult::Change);
  }

private:
  using State = BlockFacts<FactT>;

  State *getState(mlir::Block *block) {
    State *&state = states[block];
    if (!state) {
      mlir::ProgramPoint *point = getProgramPointBefore(block);
      state = getOrCreate<State>(point);
      addDependency(state, point);
    }
    return state;
  }

  llvm::DenseMap<mlir::Block *, State *> states;
};

} // namespace sonde::flow

#endif // SONDE_ANALYSIS_FLOW_FLOWANALYSIS_H
