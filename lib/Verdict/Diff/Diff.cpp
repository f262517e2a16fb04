//===- Diff.cpp - Where two runs differ, and why --------------------------===//

#include "Verdict/Diff/Diff.h"

using namespace llvm;
using namespace sonde;
using namespace sonde::diff;
using record::Status;
namespace fs = std::filesystem;

/// Returns how many of a run's inputs are cast to a coarser type.
static size_t countNarrowedInputs(const Graph &graph) {
  return count_if(graph.nodes, [&](const Node &node) {
    return node.isInput && node.seen && any_of(node.users, [&](NodeId id) {
             const Node &user = graph.nodes[id];
             return user.seen && node.seen->type->isFloat() &&
                    getRounding(user.seen->type) > getRounding(node.seen->type);
           });
  });
}

/// Returns the coarsest float type, if the runs differ in the type of an input
/// or of more values than one fault would explain.
static const record::ElementType *findSharedPrecision(const Diff &diff) {
  size_t numFloats = 0, numOther = 0;
  bool hasOtherInput =
      AbsoluteDifference(countNarrowedInputs(diff.graphs[0]),
                         countNarrowedInputs(diff.graphs[1])) > 1;
  const record::ElementType *coarsest = nullptr;
  for (const Pair &pair : diff.pairs) {
    const Node &first = diff.getNode(pair, 0), &second = diff.getNode(pair, 1);
    if (!first.seen || !second.seen || !first.seen->type->isFloat() ||
        !second.seen->type->isFloat())
      continue;
    numFloats += !first.isInput && !first.isResult;
    if (first.seen->type == second.seen->type)
      continue;
    numOther += !first.isInput && !first.isResult;
    hasOtherInput |= first.isInput;
    for (const record::ElementType *type :
         {first.seen->type, second.seen->type})
      if (getRounding(type) > getRounding(coarsest))
        coarsest = type;
  }
  return hasOtherInput || numOther > 3 || 2 * numOther > numFloats ? coarsest
                                                                   : nullptr;
}

/// A rank's loss is of its part of a batch, so the mean or the sum of all is
/// what one process would have.
static void combineOverRanks(Graph &part, const Graph &whole,
                             const StringMap<double> &totals) {
  StringMap<double> wanted;
  for (NodeId id = kRoot + 1; id < whole.nodes.size(); ++id)
    if (whole.nodes[id].isResult && whole.nodes[id].countElements() == 1)
      wanted[whole.getName(id)] = whole.nodes[id].seen->summary->mean;
  for (NodeId id = kRoot + 1; id < part.nodes.size(); ++id) {
    Node &node = part.nodes[id];
    if (!node.isResult || !node.seen->type->isFloat() ||
        node.countElements() != 1 || !wanted.contains(part.getName(id)))
      continue;
    double total = totals.lookup(part.getName(id));
    double nearest =
        std::min({node.seen->summary->mean, total, total / part.run.rank.count},
                 [goal = wanted[part.getName(id)]](double lhs, double rhs) {
                   return std::abs(lhs - goal) < std::abs(rhs - goal);
                 });
    node.seen->type = &record::ElementType::get("f64");
    node.array = &part.arrays.emplace_back(record::Array::copy(
        record::ArrayView::getRowMajor(*node.seen->type,
                                       reinterpret_cast<const char *>(&nearest),
                                       node.seen->shape)));
    node.seen->summary = summarize(Dump(*node.array), *node.seen);
    node.hasHiddenOperand = true;
  }
}

static bool hasGivenResult(const Graph &graph) {
  for (NodeId id = graph.nodes.size() - 1; graph.nodes[id].isResult; --id)
    if (!graph.isHostRead(id))
      return true;
  return false;
}

/// Where no results were kept, the last value stands for them. Returns false if
/// only one run's has no partner.
static bool pairLastValues(const Graphs &graphs, Partners &partners) {
  std::array<NodeId, 2> last;
  for (unsigned side : {0, 1}) {
    const Graph &graph = graphs[side];
    NodeId &id = last[side] = graph.nodes.size() - 1;
    while (id > kRoot && (graph.nodes[id].isResult || !graph.nodes[id].seen))
      --id;
    while (!partners.has(side, id) && graph.isRearranged(id))
      id = graph.nodes[id].operands[0];
  }
  if (!partners.has(0, last[0]) && !partners.has(1, last[1]))
    partners.add(last[0], last[1]);
  return partners.has(0, last[0]) && partners.has(1, last[1]);
}

/// Returns true if a watch has an op whose result no op and no host reads, and
/// that the other run lacks. With no results to go by, it may be one.
static bool hasLooseEnd(const Graphs &graphs, const Partners &partners) {
  Candidates ends = partners.getUnpaired([&](unsigned side, NodeId id) {
    const Graph &graph = graphs[side];
    const Node &node = graph.nodes[id];
    return graph.run.numSteps && node.users.empty() && !node.isResult &&
           node.kind != OpKind::Copy && graph.getProbe(id).numResults == 1 &&
           node.seen && node.seen->type->isFloat();
  });
  return !ends[0].empty() || !ends[1].empty();
}

/// Returns true for a gradient that PyTorch keeps, and that the function also
/// returns as a result with a partner.
static bool isAlsoReturned(const Graph &graph, unsigned side, NodeId gradient,
                           const Partners &partners) {
  if (!graph.getName(gradient).starts_with("gradient of "))
    return false;
  for (NodeId id = graph.nodes.size() - 1; graph.nodes[id].isResult; --id)
    if (partners.has(side, id) && graph.getName(id).starts_with("result") &&
        hashContent(graph, id) == hashContent(graph, gradient))
      return true;
  return false;
}

void Diff::makePairs(const Partners &partners) {
  for (std::array<NodeId, 2> nodes : drop_begin(partners.pairs)) {
    Pair &pair = pairs.emplace_back();
    pair.nodes = nodes;
    pair.isByValue = partners.byValue.contains(nodes[1]);
    pair.alignment = partners.byValue.lookup(nodes[1]);
  }
  sort(pairs, [](const Pair &lhs, const Pair &rhs) {
    return lhs.nodes[1] < rhs.nodes[1];
  });
  for (unsigned side : {0, 1}) {
    pairOf[side].assign(graphs[side].nodes.size(), SIZE_MAX);
    for (auto [index, pair] : enumerate(pairs))
      pairOf[side][pair.nodes[side]] = index;
  }
  unpaired = partners.getUnpaired([&](unsigned side, NodeId id) {
    return !graphs[side].nodes[id].isResult;
  });
  // A run that was cut short, or had no room, has not kept all its results.
  Candidates alone = partners.getUnpaired([&](unsigned side, NodeId id) {
    const record::Run &other = graphs[1 - side].run;
    bool wasFull = other.numSteps && other.dumps && other.dumps->overBudget > 0;
    return graphs[side].nodes[id].isResult && !graphs[side].isHostRead(id) &&
           other.keepsResults && other.isComplete && !wasFull;
  });
  for (unsigned side : {0, 1})
    for (NodeId id : alone[side])
      if (!isAlsoReturned(graphs[side], side, id, partners))
        missing.push_back({{side, id}});
  Candidates reads = partners.getUnpaired([&](unsigned side, NodeId id) {
    const Graph &graph = graphs[side];
    return graph.isHostRead(id) &&
           !partners.has(side, graph.nodes[id].operands.front());
  });
  hasUnpairedReads = !reads[0].empty() && !reads[1].empty();
}

/// A result says nothing new if the ops that made it are a pair.
void Diff::dropRepeatedResults() {
  std::vector<bool> isRepeated;
  for (const Pair &pair : pairs) {
    const Node &first = getNode(pair, 0), &second = getNode(pair, 1);
    const Pair *makers =
        first.isResult ? findPair(0, first.operands[0]) : nullptr;
    isRepeated.push_back(
        first.isResult && graphs[0].knowsOps && graphs[1].knowsOps &&
        (pair.comparison.outcome == Comparison::Identical ||
         (makers && makers->nodes[1] == second.operands[0] &&
          makers->comparison.outcome == pair.comparison.outcome &&
          makers->comparison.basis == Comparison::Elements)));
  }
  std::vector<Pair> all = std::exchange(pairs, {});
  for (auto [index, pair] : enumerate(all))
    if (!isRepeated[index])
      pairs.push_back(std::move(pair));
  pairOf = {};
}

Status Diff::compute(const fs::path &first, const fs::path &second,
                     ToleranceRules &rules, const StringMap<double> &totals) {
  SONDE_RETURN_IF_FAILED(graphs[0].read(first));
  SONDE_RETURN_IF_FAILED(graphs[1].read(second));
  bool hasTable = any_of(graphs, std::mem_fn(&Graph::isFromTable));
  for (Graph &graph : graphs) {
    if (hasTable && graph.knowsOps)
      SONDE_RETURN_IF_FAILED(graph.keepLastHits());
    addResults(graph);
    SONDE_RETURN_IF_FAILED(graph.dumpStatus);
  }
  for (unsigned side : {0, 1})
    if (graphs[side].run.rank.count > 1 && !totals.empty())
      combineOverRanks(graphs[side], graphs[1 - side], totals);

  Partners partners(graphs);
  if (graphs[0].knowsOps && graphs[1].knowsOps) {
    lineUpByFlow(graphs, partners);
    if (!all_of(graphs, hasGivenResult))
      endsApart =
          !pairLastValues(graphs, partners) ||
          (none_of(graphs, hasGivenResult) && hasLooseEnd(graphs, partners));
  } else {
    lineUpByOrder(graphs, partners);
    lineUpResults(graphs, partners);
  }
  makePairs(partners);
  sharedPrecision = findSharedPrecision(*this);
  judgePairs(*this, rules);
  dropUndone(*this);
  findCulprits(*this);
  dropRepeatedResults();
  SONDE_RETURN_IF_FAILED(graphs[0].dumpStatus);
  return graphs[1].dumpStatus;
}

const Pair *Diff::findFirst() const {
  const Pair *first = nullptr;
  for (const Pair &pair : pairs)
    if (pair.differs() && (!first || pair.culprit < first->culprit))
      first = &pair;
  return first;
}

size_t Diff::count(Comparison::Outcome outcome) const {
  return count_if(pairs, [&](const Pair &pair) {
    return pair.comparison.outcome == outcome && !pair.isUndone;
  });
}

const record::Rank &Diff::getRank() const {
  return graphs[graphs[1].run.rank.count > 1 ? 1 : 0].run.rank;
}

//===----------------------------------------------------------------------===//
// Ranks
//===----------------------------------------------------------------------===//

/// Fails if a rank has left no run. Adds up the results of one element.
static Status readRanks(const fs::path &folder, ArrayRef<fs::path> parts,
                        StringMap<double> &totals) {
  if (parts.front() == folder)
    return Status::success();
  for (const fs::path &part : parts) {
    record::Run run;
    SONDE_RETURN_IF_FAILED(record::readRun(part, run));
    if (run.rank.count != parts.size())
      return record::Error{"'" + folder.string() + "' holds only " +
                           std::to_string(parts.size()) + " of its " +
                           std::to_string(run.rank.count) + " ranks"};
    for (const record::RecordedResult &result : run.results) {
      std::optional<Dump> dump;
      if (record::countElements(result.stored.shape) != 1)
        continue;
      SONDE_RETURN_IF_FAILED(Dump::open(part, result.stored, dump));
      totals[result.name] += (*dump)[0];
    }
  }
  return Status::success();
}

Status Diffs::compute(const fs::path &first, const fs::path &second,
                      ToleranceRules rules) {
  std::vector<fs::path> firsts = record::findRuns(first),
                        seconds = record::findRuns(second);
  StringMap<double> totals;
  SONDE_RETURN_IF_FAILED(readRanks(first, firsts, totals));
  SONDE_RETURN_IF_FAILED(readRanks(second, seconds, totals));
  auto [fewer, more] = std::minmax({firsts.size(), seconds.size()});
  if (fewer == more)
    totals.clear();
  else if (fewer > 1)
    return record::Error{"the runs have " + std::to_string(firsts.size()) +
                         " and " + std::to_string(seconds.size()) +
                         " ranks; compare each with a run of one process"};
  for (size_t rank = 0; rank < more; ++rank)
    SONDE_RETURN_IF_FAILED(ranks.emplace_back().compute(
        firsts[rank % firsts.size()], seconds[rank % seconds.size()], rules,
        totals));
  return rules.checkAllUsed();
}

const Diff &Diffs::getChief() const {
  // The others get a rank's error later, from a collective.
  auto getOrder = [](const Diff &diff) {
    size_t agreeing =
        diff.count(Comparison::Identical) + diff.count(Comparison::Close);
    return std::tuple(!diff.hasFinding(), diff.hasFinding() ? agreeing : 0,
                      diff.listDoubts().empty());
  };
  return *min_element(ranks, [&](const Diff &lhs, const Diff &rhs) {
    return getOrder(lhs) < getOrder(rhs);
  });
}
