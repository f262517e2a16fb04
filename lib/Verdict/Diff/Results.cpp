//===- Results.cpp - Pairs the results of two programs --------------------===//

#include "Verdict/Diff/Compare.h"
#include "Verdict/Diff/LineUp.h"
#include "llvm/ADT/Hashing.h"

#include <unordered_map>

using namespace llvm;
using namespace sonde;
using namespace sonde::diff;

/// Probes may have changed how a compiler rounds, and NaNs their bits.
static NodeId findNearlySame(const Graph &graph, NodeId result,
                             NodeId numValues) {
  const record::Observation &seen = *graph.nodes[result].seen;
  const record::Summary &wanted = *seen.summary;
  double least =
      getHalfPrecision(seen.type) * std::hypot(wanted.mean, wanted.deviation);
  NodeId nearest = kRoot;
  for (NodeId id = kRoot + 1; id < numValues; ++id) {
    const std::optional<record::Observation> &other = graph.nodes[id].seen;
    if (!other || !other->summary || other->shape != seen.shape ||
        other->type != seen.type || other->summary->nans != wanted.nans)
      continue;
    const record::Summary &found = *other->summary;
    double distance = std::max({std::abs(found.mean - wanted.mean),
                                std::abs(found.deviation - wanted.deviation),
                                std::abs(found.max - wanted.max) / 4});
    if (distance <= least)
      std::tie(least, nearest) = std::pair(distance, id);
  }
  return nearest;
}

void diff::addResults(Graph &graph) {
  auto numValues = static_cast<NodeId>(graph.nodes.size());
  std::unordered_map<Key, NodeId> byContent;
  for (NodeId id = kRoot + 1; id < numValues; ++id)
    byContent[hashContent(graph, id)] = id;
  for (auto [index, result] : enumerate(graph.run.results)) {
    // What a forward saves for its backward is the compiler's choice.
    if (graph.knowsOps && StringRef(result.name).starts_with("saved_"))
      continue;
    Node node;
    node.probe = graph.run.probes.size();
    node.hit = 1;
    node.isResult = true;
    node.kind = OpKind::Copy;
    node.seen = result.stored;
    if (index < graph.arrays.size())
      node.array = &graph.arrays[index];
    plan::ProbeInfo &probe = graph.run.probes.emplace_back();
    probe.op = "result";
    probe.name = probe.values.emplace_back().variable = result.name;
    NodeId id = graph.addNode(std::move(node));

    std::optional<Dump> dump = graph.openDump(id);
    if (!dump)
      return;
    Node &added = graph.nodes[id];
    added.seen->summary = summarize(*dump, *added.seen);
    auto same = byContent.find(hashContent(graph, id));
    NodeId maker = same != byContent.end()
                       ? same->second
                       : findNearlySame(graph, id, numValues);
    added.hasHiddenOperand = same == byContent.end();
    added.operands = {maker};
    graph.nodes[maker].users.push_back(id);
  }
}

void diff::lineUpResults(const Graphs &graphs, Partners &partners) {
  auto listResults = [&] {
    return partners.getUnpaired([&](unsigned side, NodeId id) {
      return graphs[side].nodes[id].isResult;
    });
  };
  // A transposed result is a wrong one, unless the weights were transposed too.
  ValueRule rule;
  rule.mayTurn = any_of(partners.byValue, [&](const auto &entry) {
    return !entry.second[0].isPlain() || !entry.second[1].isPlain();
  });
  Candidates results = listResults();
  std::array<size_t, 2> numReads;
  for (unsigned side : {0, 1})
    numReads[side] = count_if(
        results[side], [&](NodeId id) { return graphs[side].isHostRead(id); });
  // Those that share a name pair in their order.
  StringMap<SmallVector<NodeId, 1>> named;
  for (NodeId id : reverse(results[1]))
    named[graphs[1].getName(id)].push_back(id);
  for (NodeId first : results[0]) {
    SmallVector<NodeId, 1> &namesakes = named[graphs[0].getName(first)];
    if (namesakes.empty() ||
        (graphs[0].isHostRead(first) && numReads[0] != numReads[1]))
      continue;
    NodeId second = namesakes.pop_back_val();
    if (rule.mayTurn)
      lineUpByValue(graphs, {{{first}, {second}}}, rule, partners);
    if (!partners.has(0, first))
      partners.add(first, second);
  }

  // What PyTorch keeps as a gradient, a function of JAX returns. In a file of
  // arrays the names are all that there is.
  if (!graphs[0].knowsOps || !graphs[1].knowsOps)
    return;
  results = listResults();
  for (unsigned side : {0, 1})
    erase_if(results[side],
             [&](NodeId id) { return graphs[side].isHostRead(id); });
  lineUpByValue(graphs, results, rule, partners);
  partners.addByKey(results, [&](unsigned side, NodeId id) -> Key {
    return hash_value(graphs[side].nodes[id].countElements());
  });
}
