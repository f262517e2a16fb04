//===- Results.cpp - Pairs the results of two programs --------------------===//

#include "Verdict/Diff/Compare.h"
#include "Verdict/Diff/LineUp.h"
#include "llvm/ADT/StringMap.h"

#include <unordered_map>

using namespace llvm;
using namespace sonde;
using namespace sonde::diff;

namespace {
/// Adds results to a graph, as users of the last value with their content.
class ResultAdder {
public:
  explicit ResultAdder(Graph &graph) : graph(graph) {
    for (NodeId id = kRoot + 1; id < graph.nodes.size(); ++id)
      byContent[hashContent(graph, id)] = id;
  }

  record::Status add(const record::RecordedResult &result) {
    Node node;
    node.probe = graph.run.probes.size();
    node.hit = 1;
    node.isResult = true;
    SONDE_RETURN_IF_FAILED(
        addSummary(graph.run.folder, node.seen.emplace(result.stored)));
    plan::ProbeInfo &probe = graph.run.probes.emplace_back();
    probe.op = "result";
    probe.name = probe.values.emplace_back().variable = result.name;
    graph.nodes.push_back(std::move(node));
    graph.nodes.back().operands = {
        byContent[hashContent(graph, graph.nodes.size() - 1)]};
    return record::Status::success();
  }

private:
  Graph &graph;
  std::unordered_map<Key, NodeId> byContent;
};
} // namespace

record::Status diff::addResults(Graphs &graphs, Partners &partners) {
  StringMap<const record::RecordedResult *> others;
  for (const record::RecordedResult &result : graphs[1].run.results)
    others[result.name] = &result;
  ResultAdder adders[] = {ResultAdder(graphs[0]), ResultAdder(graphs[1])};
  for (const record::RecordedResult &result : graphs[0].run.results) {
    const record::RecordedResult *other = others.lookup(result.name);
    if (!other)
      continue;
    SONDE_RETURN_IF_FAILED(adders[0].add(result));
    SONDE_RETURN_IF_FAILED(adders[1].add(*other));
    NodeId first = graphs[0].nodes.size() - 1,
           second = graphs[1].nodes.size() - 1;
    NodeId maker = graphs[0].nodes[first].operands[0],
           otherMaker = graphs[1].nodes[second].operands[0];
    bool isCompared = maker != kRoot && partners.get(0, maker) == otherMaker &&
                      !graphs[0].nodes[maker].seen->file.empty() &&
                      !graphs[1].nodes[otherMaker].seen->file.empty();
    if (!isCompared &&
        hashContent(graphs[0], first) != hashContent(graphs[1], second))
      partners.add(first, second);
    else
      for (Graph &graph : graphs)
        graph.nodes.pop_back();
  }
  return record::Status::success();
}
