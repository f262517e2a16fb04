//===- Graph.cpp - The values of a run, and how they flow -----------------===//

#include "Verdict/Diff/Graph.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;
using namespace sonde;
using namespace sonde::diff;

namespace {
class GraphBuilder {
public:
  explicit GraphBuilder(Graph &graph) : graph(graph) {}

  void addHit(const record::Hit &hit);
  uint64_t countUnstoredHits() const;

private:
  struct ProbeState {
    /// The other probe of its op.
    std::optional<size_t> partner;
    uint64_t lastHit = 0, numStored = 0;
    /// Of a post probe, what its pre probe has just seen.
    std::vector<record::Observation> operands;
  };

  void prepare();
  NodeId findMaker(const record::Hit &hit, size_t value,
                   const record::Observation *seen);
  NodeId addNode(Node node);

  Graph &graph;
  std::vector<ProbeState> states;
  DenseMap<std::pair<size_t, size_t>, NodeId> latest;
  StringMap<NodeId> inputs;
  bool hasGaps = false;
};
} // namespace

static const record::Observation *
findObservation(ArrayRef<record::Observation> observations, size_t value) {
  const auto *seen =
      find_if(observations, [&](const record::Observation &seen) {
        return seen.value == value;
      });
  return seen == observations.end() ? nullptr : seen;
}

static std::optional<uint64_t> getHash(const record::Observation *seen) {
  return seen && seen->summary &&
                 seen->summary->hashKind != record::Summary::NoHash
             ? std::optional(seen->summary->hash)
             : std::nullopt;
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

NodeId GraphBuilder::addNode(Node node) {
  auto id = static_cast<NodeId>(graph.nodes.size());
  for (NodeId operand : node.operands)
    if (auto &users = graph.nodes[operand].users;
        users.empty() || users.back() != id)
      users.push_back(id);
  graph.nodes.push_back(std::move(node));
  return id;
}

/// Of the values that an operand may be, it is the one with the content that
/// was `seen`, or else the latest.
NodeId GraphBuilder::findMaker(const record::Hit &hit, size_t value,
                               const record::Observation *seen) {
  const plan::ValueInfo &info = graph.run.probes[hit.probe].values[value];
  std::pair<bool, NodeId> best = {false, kRoot};
  for (const std::pair<size_t, size_t> &maker : info.makers) {
    NodeId id = latest.lookup(maker);
    const std::optional<record::Observation> &made = graph.nodes[id].seen;
    best = std::max(
        best, {made && getHash(seen) && getHash(&*made) == getHash(seen), id});
  }
  // Where hits are missing, so may be the one that made it.
  if (best.second != kRoot || info.input.empty() ||
      (!info.makers.empty() && hasGaps))
    return best.second;

  auto [entry, isNew] = inputs.try_emplace(info.input);
  if (isNew) {
    Node input;
    input.probe = hit.probe;
    input.value = value;
    input.hit = hit.number;
    input.isInput = true;
    if (seen)
      input.seen = *seen;
    entry->second = addNode(std::move(input));
  }
  return entry->second;
}

void GraphBuilder::addHit(const record::Hit &hit) {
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
  node.isAfterGap = hit.number > std::exchange(state.lastHit, hit.number) + 1;
  std::vector<record::Observation> before = std::exchange(state.operands, {});
  if (!before.empty() && !node.isAfterGap)
    node.operandHash = 0;
  for (auto [value, info] : enumerate(probe.values)) {
    if (!info.isRead)
      continue;
    const record::Observation *seen =
        findObservation(before, value - probe.numResults);
    if (node.operandHash && getHash(seen))
      *node.operandHash += *getHash(seen);
    if (info.type == "index" && getHash(seen))
      node.indexHash = hash_combine(node.indexHash, *getHash(seen));
    if (NodeId maker = findMaker(hit, value, seen); maker != kRoot)
      node.operands.push_back(maker);
  }

  for (size_t value = 0; value < probe.values.size(); ++value) {
    const record::Observation *seen = findObservation(hit.observations, value);
    if (!probe.isSubject(value) || (!seen && !hit.observations.empty()))
      continue;
    Node result = node;
    result.value = value;
    if (seen)
      result.seen = *seen;
    // A loop's or a call's result is a value from inside it.
    if (value < probe.numResults)
      if (NodeId inner = findMaker(hit, value, seen); inner != kRoot) {
        result.operands = {inner};
        result.operandHash.reset();
      }
    if (result.operands.empty())
      result.operands = {kRoot};
    NodeId id = addNode(std::move(result));
    latest[{hit.probe, value}] = id;
  }
}

uint64_t GraphBuilder::countUnstoredHits() const {
  uint64_t count = 0;
  for (auto [probe, state] : zip(graph.run.probes, states))
    if (probe.isPost || !state.partner)
      count += probe.totals.hits - std::min(probe.totals.hits, state.numStored);
  return count;
}

static record::Status build(Graph &graph, const std::filesystem::path &folder,
                            function_ref<bool(const record::Hit &)> isWanted) {
  GraphBuilder builder(graph);
  record::Status status =
      record::readRun(folder, graph.run, [&](const record::Hit &hit) {
        if (isWanted(hit))
          builder.addHit(hit);
      });
  graph.numUnstoredHits = builder.countUnstoredHits();
  return status;
}

bool Graph::isFromTable() const {
  return any_of(nodes, [](const Node &node) {
    return node.seen && node.seen->summary &&
           node.seen->summary->hashKind == record::Summary::Checksum;
  });
}

record::Status Graph::keepLastHits() {
  record::Run whole = std::exchange(*this, {}).run;
  hasOnlyLastHits = true;
  return build(*this, whole.folder, [&](const record::Hit &hit) {
    return hit.number == whole.probes[hit.probe].totals.hits;
  });
}

record::Status Graph::read(const std::filesystem::path &folder) {
  std::string name = "'" + folder.string() + "'";
  if (std::error_code code; exists(folder / "index.csv", code))
    return readStableHloRun(folder, *this);
  if (record::findRuns(folder).front() != folder)
    return record::Error{name + " holds several ranks; name the folder of one"};
  SONDE_RETURN_IF_FAILED(
      build(*this, folder, [](const record::Hit &) { return true; }));
  if (none_of(nodes, [](const Node &node) { return node.seen.has_value(); }))
    return record::Error{
        name + " holds no values; record it with the dump or the stats probe"};
  return record::Status::success();
}
