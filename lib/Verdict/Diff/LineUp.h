//===- LineUp.h - Finds each value's partner in another run -----*- C++ -*-===//

#ifndef SONDE_VERDICT_DIFF_LINEUP_H
#define SONDE_VERDICT_DIFF_LINEUP_H

#include "Verdict/Diff/Graph.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringMap.h"

#include <array>

namespace sonde::diff {

using Graphs = std::array<Graph, 2>;
/// Some nodes of each run, in the order of execution.
using Candidates = std::array<llvm::SmallVector<NodeId>, 2>;
/// By run, the order in which the elements of two values correspond.
using Alignment = std::array<Layout, 2>;
/// What has to be equal for two nodes to be partners. 0 equals nothing.
using Key = uint64_t;

class Partners {
public:
  explicit Partners(const Graphs &graphs);

  /// Returns the partner of a node of run `side`, or `kNoNode`.
  NodeId get(unsigned side, NodeId id) const { return partners[side][id]; }
  bool has(unsigned side, NodeId id) const { return get(side, id) != kNoNode; }
  void add(NodeId first, NodeId second);
  /// Puts `id` in the place of the node of run `side` in a pair.
  void replace(size_t pair, unsigned side, NodeId id);
  Candidates getUnpaired() const;
  Candidates
  getUnpaired(llvm::function_ref<bool(unsigned side, NodeId)> isWanted) const;

  /// Pairs, in order, the candidates whose key comes up equally often in both
  /// runs. With any other count, a choice would be a guess.
  void addByKey(const Candidates &candidates,
                llvm::function_ref<Key(unsigned side, NodeId)> getKey,
                llvm::function_ref<bool(NodeId, NodeId)> isPlausible = nullptr);

  /// In the order in which they were found.
  std::vector<std::array<NodeId, 2>> pairs;
  /// Of the pairs that their elements have made, by the node of the second run.
  llvm::DenseMap<NodeId, Alignment> byValue;

private:
  std::array<std::vector<NodeId>, 2> partners;
};

/// Returns a hash of a node's sizes, without those that are 1.
Key hashShape(const Graph &graph, NodeId id);
/// Returns a hash of a node's shape and bytes, or 0.
Key hashContent(const Graph &graph, NodeId id);

/// Goes by what each op is, and by the partners of its neighbours.
void lineUpByFlow(const Graphs &graphs, Partners &partners);

struct ValueRule {
  /// Unrelated values are about 1.4 apart, and no rounding comes near this.
  double maxError = 0.35;
  /// Whether two ops of one kind and shape pair even where one is transposed.
  bool mayTurn = false;
};

/// Pairs the candidates whose dumps are nearest each other.
void lineUpByValue(const Graphs &graphs, const Candidates &candidates,
                   ValueRule rule, Partners &partners);

/// For a run that says nothing of its ops, goes by names, content and order.
void lineUpByOrder(const Graphs &graphs, Partners &partners);

/// Adds a run's results to its graph, each as a user of the value that it is.
void addResults(Graph &graph);

/// Pairs the results by their names, and the rest by their values.
void lineUpResults(const Graphs &graphs, Partners &partners);

} // namespace sonde::diff

#endif // SONDE_VERDICT_DIFF_LINEUP_H
