//===- Doubts.cpp - What keeps a diff from saying that runs agree ---------===//

#include "Verdict/Diff/Diff.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace sonde;
using namespace sonde::diff;

static bool isComputed(const Graph &graph, NodeId id) {
  const Node &node = graph.nodes[id];
  return node.seen && !node.isInput && !node.isResult &&
         !graph.isRearranged(id);
}

static size_t countComputed(const Graph &graph) {
  return count_if(seq<NodeId>(graph.nodes.size()),
                  [&](NodeId id) { return isComputed(graph, id); });
}

static bool isAllNan(const Node &node) {
  return node.seen && node.seen->summary && node.seen->summary->nans > 0 &&
         node.seen->summary->nans == node.seen->summary->elements;
}

static void addDoubtsOfRun(const Graph &graph, StringRef side,
                           std::vector<std::string> &doubts) {
  const record::Run &run = graph.run;
  if (!run.isComplete)
    doubts.push_back(
        formatv("the {0} run is incomplete; record it again", side));
  for (const std::string &gap : run.gaps)
    doubts.push_back(formatv("the {0} run could not judge {1}", side, gap));
  if (graph.numUnstoredHits > 0)
    doubts.push_back(formatv(
        "the {0} run did not store {1} hits; {2}", side, graph.numUnstoredHits,
        graph.hasOnlyLastHits || graph.isFromTable()
            ? "a table keeps only the last, so record the loop with calls"
            : "raise --max-hits, or record with the dump probe"));
  if (run.numSteps && run.dumps && run.dumps->overBudget > 0)
    doubts.push_back(formatv("the {0} run had no room for {1} values; raise "
                             "dump_bytes",
                             side, run.dumps->overBudget));
}

/// Returns true if the results were compared, and need no model of rounding to
/// excuse them.
static bool haveCloseResults(const Diff &diff) {
  return !diff.graphs[0].run.results.empty() &&
         !diff.graphs[1].run.results.empty() &&
         none_of(diff.pairs, [&](const Pair &pair) {
           const Node &node = diff.getNode(pair, 1);
           return node.isResult &&
                  pair.comparison.error.overall >
                      std::max(getHalfPrecision(node.seen->type),
                               getHalfPrecision(diff.sharedPrecision));
         });
}

std::vector<std::string> Diff::listDoubts() const {
  std::vector<std::string> doubts;
  addDoubtsOfRun(graphs[0], "first", doubts);
  addDoubtsOfRun(graphs[1], "second", doubts);
  if (size_t undecided = count(Comparison::Undecided))
    doubts.push_back(formatv(
        "the statistics of {0} {1} agree, but no hash shows that the elements "
        "do; record both runs with the dump probe{2}",
        undecided, undecided == 1 ? "value" : "values",
        any_of(graphs,
               [](const Graph &graph) {
                 return graph.run.dumps && graph.run.dumps->overBudget > 0;
               })
            ? ", and raise --dump-bytes"
            : ""));

  const Graph &graph = graphs[1];
  if (auto open = find_if(pairs, std::mem_fn(&Pair::isOpen));
      open != pairs.end()) {
    const plan::ProbeInfo &probe = graph.getProbe(open->nodes[1]);
    doubts.push_back(formatv(
        "'{0}' at {1}:{2} is off by {3:P0}, and rounding could hide a fault "
        "there; compare at a higher precision",
        probe.op, probe.file, probe.line, open->comparison.error.overall));
  }
  if (hasUnpairedReads)
    doubts.emplace_back("the hosts of the two runs read different values, in "
                        "different numbers; return those that count");
  for (NodeId id = kRoot + 1; id < graph.nodes.size(); ++id) {
    bool isLast = graph.run.results.empty() && id + 1 == graph.nodes.size();
    if ((graph.nodes[id].isResult || isLast) && isAllNan(graph.nodes[id])) {
      doubts.push_back(
          formatv("{0} is all NaN, so it shows nothing; choose other inputs",
                  isLast ? "the last value" : graph.getName(id)));
      break;
    }
  }

  size_t compared = count_if(pairs, [&](const Pair &pair) {
    return pair.comparison.outcome != Comparison::Unknown && !pair.isUndone &&
           !getNode(pair, 1).isInput && !getNode(pair, 1).isResult;
  });
  size_t computed = std::min(countComputed(graphs[0]), countComputed(graph));
  bool isOfArrays = any_of(graphs,
                           [](const Graph &own) {
                             return !own.knowsOps && !own.arrays.empty();
                           }) &&
                    !pairs.empty();
  if ((compared == 0 || 10 * compared < computed) && !isOfArrays &&
      !haveCloseResults(*this))
    doubts.push_back(formatv(
        "only {0} of {1} computed values could be compared; record both "
        "runs with the dump probe and the same inputs",
        compared, computed));
  else if (endsApart)
    doubts.emplace_back("one run ends in a value that the other lacks, and no "
                        "results say whether it counts; watch a function that "
                        "returns them");
  return doubts;
}
