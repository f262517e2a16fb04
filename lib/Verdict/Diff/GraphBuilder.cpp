//===- GraphBuilder.cpp - Makes a graph of the hits of a run --------------===//

#include "Verdict/Diff/Graph.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLExtras.h"

#include <map>
#include <unordered_map>

using namespace llvm;
using namespace sonde;
using namespace sonde::diff;
using record::Hit;
using record::Observation;

namespace {
class GraphBuilder {
public:
  explicit GraphBuilder(Graph &graph) : graph(graph) {}

  void addHit(const Hit &hit);
  uint64_t countUnstoredHits() const;

private:
  struct ProbeState {
    /// The other probe of its op.
    std::optional<size_t> partner;
    uint64_t lastHit = 0, numStored = 0;
    /// Of a post probe, what its pre probe has just seen.
    std::vector<Observation> operands;
  };

  void prepare();
  NodeId findLatest(const plan::ValueInfo &info, const Observation *seen,
                    unsigned depth = 0) const;
  NodeId findInput(const Hit &hit, size_t value, const Observation *seen);
  NodeId findMaker(const Hit &hit, size_t value, const Observation *seen);
  void addOperands(const Hit &hit, ArrayRef<Observation> before, Node &node);

  Graph &graph;
  std::vector<ProbeState> states;
  DenseMap<std::pair<size_t, size_t>, NodeId> latest;
  std::map<std::pair<std::string, std::optional<uint64_t>>, NodeId> inputs;
  /// The last value with each content, which a later step may take as input.
  std::unordered_map<uint64_t, NodeId> byContent;
  bool hasGaps = false;
};
} // namespace

static const Observation *findObservation(ArrayRef<Observation> observations,
                                          size_t value) {
  const auto *seen = find_if(observations, [&](const Observation &seen) {
    return seen.value == value;
  });
  return seen == observations.end() ? nullptr : seen;
}

static std::optional<uint64_t> getHash(const Observation *seen) {
  return seen && seen->summary &&
                 seen->summary->hashKind != record::Summary::NoHash
             ? std::optional(seen->summary->hash)
             : std::nullopt;
}

static std::optional<uint64_t> getHash(const Node &node) {
  return getHash(node.seen ? &*node.seen : nullptr);
}

void GraphBuilder::prepare() {
  states.resize(graph.run.probes.size());
  std::vector<const plan::ProbeInfo *> infos;
  infos.reserve(states.size());
  for (const plan::ProbeInfo &probe : graph.run.probes)
    infos.push_back(&probe);
  for (auto [pre, post] : record::pairProbes(infos)) {
    states[pre].partner = post;
    states[post].partner = pre;
  }
}

/// Of the values that an operand may be, it is the one with the content that
/// was `seen`, or else the latest. An op that left no value, such as a view
/// under `stats`, stands for what it read.
NodeId GraphBuilder::findLatest(const plan::ValueInfo &info,
                                const Observation *seen, unsigned depth) const {
  constexpr unsigned kMaxDepth = 8;
  std::pair<bool, NodeId> best = {false, kRoot};
  for (const std::pair<size_t, size_t> &maker : info.makers) {
    NodeId id = latest.lookup(maker);
    if (id == kRoot && graph.run.numSteps && depth < kMaxDepth &&
        maker.first < states.size())
      for (const plan::ValueInfo &read : graph.run.probes[maker.first].values)
        if (read.isRead)
          id = std::max(id, findLatest(read, seen, depth + 1));
    best = std::max(
        best, {getHash(seen) && getHash(graph.nodes[id]) == getHash(seen), id});
  }
  return best.second;
}

/// A watch gives many inputs one name, so their contents tell them apart. One
/// may be a value of an earlier step.
NodeId GraphBuilder::findInput(const Hit &hit, size_t value,
                               const Observation *seen) {
  std::optional<uint64_t> hash = hit.step ? getHash(seen) : std::nullopt;
  if (auto earlier = hash ? byContent.find(*hash) : byContent.end();
      earlier != byContent.end() &&
      graph.nodes[earlier->second].seen->shape == seen->shape)
    return earlier->second;
  const plan::ValueInfo &info = graph.run.probes[hit.probe].values[value];
  auto [entry, isNew] = inputs.try_emplace({info.input, hash});
  if (isNew) {
    Node input;
    input.probe = hit.probe;
    input.value = value;
    input.hit = hit.number;
    input.step = hit.step;
    input.isInput = true;
    if (seen)
      input.seen = *seen;
    entry->second = graph.addNode(std::move(input));
  }
  return entry->second;
}

NodeId GraphBuilder::findMaker(const Hit &hit, size_t value,
                               const Observation *seen) {
  const plan::ValueInfo &info = graph.run.probes[hit.probe].values[value];
  NodeId maker = findLatest(info, seen);
  // Where hits are missing, so may be the one that made it.
  if (maker != kRoot || info.input.empty() || (!info.makers.empty() && hasGaps))
    return maker;
  return findInput(hit, value, seen);
}

void GraphBuilder::addOperands(const Hit &hit, ArrayRef<Observation> before,
                               Node &node) {
  const plan::ProbeInfo &probe = graph.run.probes[hit.probe];
  if (!before.empty() && !node.isAfterGap)
    node.operandHash = 0;
  for (auto [value, info] : enumerate(probe.values)) {
    if (!info.isRead)
      continue;
    const Observation *seen = findObservation(before, value - probe.numResults);
    std::optional<uint64_t> hash = getHash(seen);
    if (node.operandHash && hash)
      *node.operandHash += *hash;
    else
      node.operandHash.reset();
    if (info.type == "index" && hash)
      node.indexHash = hash_combine(node.indexHash, *hash);
    NodeId maker = findMaker(hit, value, seen);
    if (maker == kRoot) {
      node.hasHiddenOperand |= !info.makers.empty();
      continue;
    }
    node.operands.push_back(maker);
    std::optional<uint64_t> made = getHash(graph.nodes[maker]);
    node.hasHiddenOperand |=
        !graph.nodes[maker].isInput &&
        (hash && made
             ? hash != made
             : !is_contained(info.makers, std::pair(graph.nodes[maker].probe,
                                                    graph.nodes[maker].value)));
  }
}

void GraphBuilder::addHit(const Hit &hit) {
  if (states.empty())
    prepare();
  const plan::ProbeInfo &probe = graph.run.probes[hit.probe];
  ProbeState &state = states[hit.probe];
  hasGaps |= ++state.numStored < hit.number;
  if (!probe.isPost && state.partner) {
    states[*state.partner].operands = hit.observations;
    return;
  }

  Node node;
  node.probe = hit.probe;
  node.hit = hit.number;
  node.step = hit.step;
  node.isAfterGap = hit.number > std::exchange(state.lastHit, hit.number) + 1;
  addOperands(hit, std::exchange(state.operands, {}), node);

  for (size_t value = 0; value < probe.values.size(); ++value) {
    const Observation *seen = findObservation(hit.observations, value);
    if (!probe.isSubject(value) || (!seen && !hit.observations.empty()))
      continue;
    Node result = node;
    result.value = value;
    result.kind = classify(probe, value);
    if (seen)
      result.seen = *seen;
    // A loop's or a call's result is a value from inside it.
    if (value < probe.numResults)
      if (NodeId inner = findLatest(probe.values[value], seen);
          inner != kRoot) {
        result.operands = {inner};
        result.operandHash.reset();
        result.hasHiddenOperand = getHash(graph.nodes[inner]) != getHash(seen);
        result.kind = OpKind::Copy;
      }
    if (result.operands.empty())
      result.operands = {kRoot};
    NodeId id = latest[{hit.probe, value}] = graph.addNode(std::move(result));
    if (hit.step && getHash(seen))
      byContent[*getHash(seen)] = id;
  }
}

uint64_t GraphBuilder::countUnstoredHits() const {
  uint64_t count = 0;
  for (auto [probe, state] : zip(graph.run.probes, states))
    if (probe.isPost || !state.partner)
      count += probe.totals.hits - std::min(probe.totals.hits, state.numStored);
  return count;
}

record::Status diff::readRunFolder(const std::filesystem::path &folder,
                                   Graph &graph,
                                   function_ref<bool(const Hit &)> isWanted) {
  GraphBuilder builder(graph);
  record::Status status =
      record::readRun(folder, graph.run, [&](const Hit &hit) {
        if (isWanted(hit))
          builder.addHit(hit);
      });
  graph.numUnstoredHits = builder.countUnstoredHits();
  return status;
}
