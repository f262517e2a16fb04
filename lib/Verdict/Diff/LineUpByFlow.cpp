//===- LineUpByFlow.cpp - Pairs values by their ops and neighbours --------===//
//
// A value's identity is its op and where it stands in the flow of data. Pairing
// starts at the inputs, and spreads from each pair to its neighbours. The rules
// go from strict to lenient, and one is tried only when no stricter rule finds
// anything. Each looks at each pair about once, so the time is linear.
//
//===----------------------------------------------------------------------===//

#include "Verdict/Diff/Compare.h"
#include "Verdict/Diff/LineUp.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/SetVector.h"

#include <unordered_map>

using namespace llvm;
using namespace sonde;
using namespace sonde::diff;

namespace {
/// What two ops have in common. All but the last include the shape.
enum Label : uint8_t {
  /// The name, the constants, and the text and the module of the source line.
  Exact,
  /// The name and the text.
  Named,
  /// The last prim and the text, as a call and its decomposition have.
  Decomposed,
  Content,
  Prim,
  /// The source line, for the last op that was made from it.
  Place,
  NameAlone,
  NumLabels
};

struct Rule {
  Label label;
  /// How many unpaired ops may lie between, or -1 if every operand of the two
  /// has to be paired with one of the other's.
  int reach;
  /// Whether the runs have to have equally many such ops left. Then one was
  /// changed, and not added.
  bool needsBalance;
};

/// How many nodes a search for neighbours looks at, after the direct ones.
constexpr size_t kMaxNodes = 64;
constexpr size_t kNumBalancedRules = 7;
constexpr int kStrict = -1, kFar = 12;
constexpr Rule kRules[] = {
    // The same statement of the same operands. Nothing is more certain, so it
    // alone goes before the values are looked at.
    {Exact, kStrict, false},
    // A constant was changed.
    {Named, kStrict, true},
    // One run has a call, and the other the single op that it stands for.
    {Decomposed, kStrict, true},
    // The line was rewritten, or a port has its own.
    {Prim, kStrict, true},
    // The first three again, where one run has ops in between, such as casts.
    {Exact, kFar, true},
    {Named, kFar, true},
    {Decomposed, kFar, true},
    // One run repeats the statement, as unrolling or recomputation does.
    {Exact, kFar, false},
    // Equal bytes are one value, whichever ops made them.
    {Content, kFar, false},
    // A rewritten line with ops in between.
    {Prim, kFar, true},
    // A changed constant, in a run that has other such ops of its own. With no
    // balance to go by, only a direct neighbour will do.
    {Named, 0, false},
    // A decomposition repeats its last prim, and only one is the call's result.
    {Decomposed, kFar, false},
    // A rewritten line, with no balance either.
    {Prim, 0, false},
    // Each run computes a line in its own way, and the line's result is one.
    {Place, kFar, false},
    // The shape itself is wrong.
    {NameAlone, 0, false}};

class FlowMatcher {
public:
  FlowMatcher(const Graphs &graphs, Partners &partners);

  void pairInputs();
  /// Uses the first `numRules` of the rules.
  void spread(size_t numRules = std::size(kRules));
  /// Pairs ops that no flow connects, by their place in the source.
  bool pairByPlace(bool needsSameOp);

private:
  using Edges = SmallVector<NodeId, 2> Node::*;
  using Pair = std::array<NodeId, 2>;

  Key getKey(unsigned side, NodeId id, const Rule &rule) const;
  bool shareAncestor(Pair nodes) const;
  bool pairNearest(Pair start, Edges edges, const Rule &rule);
  std::vector<SmallVector<NodeId>> getRings(unsigned side, NodeId start,
                                            Edges edges, int reach) const;
  void countPairs();

  const Graphs &graphs;
  Partners &partners;
  std::array<std::vector<std::array<Key, NumLabels>>, 2> labels;
  /// How many more unpaired nodes with each label the first run has.
  std::unordered_map<Key, int64_t> surplus;
  size_t numCounted = 0;
  /// How many of the pairs each rule has looked at.
  std::array<size_t, std::size(kRules)> numVisited = {};
};
} // namespace

static hash_code hashPlace(const plan::ProbeInfo &probe) {
  return probe.code.empty() ? hash_combine(probe.file, probe.line, probe.column)
                            : hash_value(probe.code);
}

static std::array<Key, NumLabels> getLabels(const Graph &graph, NodeId id) {
  const Node &node = graph.nodes[id];
  if (id == kRoot || node.isInput || node.isResult)
    return {};
  const plan::ProbeInfo &probe = graph.getProbe(id);
  StringRef prim = graph.getPrim(id);
  std::string module = probe.modulePath.value_or("");
  bool isLastOfLine =
      node.users.empty() || any_of(node.users, [&](NodeId user) {
        return hashPlace(graph.getProbe(user)) != hashPlace(probe);
      });
  auto label = [&](Label kind, const auto &...parts) -> Key {
    return hash_combine(kind, probe.isPost, node.indexHash,
                        hashShape(graph, id), parts...);
  };
  return {label(Exact, probe.op, probe.signature, probe.code, module),
          label(Named, probe.op, probe.code, module),
          label(Decomposed, prim, probe.code, module),
          hashContent(graph, id),
          label(Prim, prim),
          isLastOfLine && probe.line > 0
              ? label(Place, hashPlace(probe), module)
              : 0,
          hash_combine(NameAlone, probe.op, node.indexHash,
                       node.isAfterGap ? node.hit : 0)};
}

FlowMatcher::FlowMatcher(const Graphs &graphs, Partners &partners)
    : graphs(graphs), partners(partners) {
  for (unsigned side : {0, 1})
    for (NodeId id = 0; id < graphs[side].nodes.size(); ++id)
      for (Key label : labels[side].emplace_back(getLabels(graphs[side], id)))
        surplus[label] += side == 0 ? 1 : -1;
}

void FlowMatcher::countPairs() {
  for (; numCounted < partners.pairs.size(); ++numCounted)
    for (unsigned side : {0, 1})
      for (Key label : labels[side][partners.pairs[numCounted][side]])
        surplus[label] -= side == 0 ? 1 : -1;
}

/// Thunder numbers its names, so the content is better evidence than they are.
void FlowMatcher::pairInputs() {
  auto listInputs = [&] {
    return partners.getUnpaired([&](unsigned side, NodeId id) {
      return graphs[side].nodes[id].isInput;
    });
  };
  auto pairBy = [&](bool usesName, Key (*hash)(const Graph &, NodeId)) {
    partners.addByKey(listInputs(), [&](unsigned side, NodeId id) -> Key {
      Key key = hash ? hash(graphs[side], id) : 1;
      return key && usesName ? Key(hash_combine(key, graphs[side].getName(id)))
                             : key;
    });
  };
  pairBy(/*usesName=*/true, hashContent);
  pairBy(/*usesName=*/false, hashContent);
  ValueRule rule;
  rule.mayTurn = true;
  lineUpByValue(graphs, listInputs(), rule, partners);
  // A watch calls many inputs alike, and a rank has only its part of one.
  bool areWatched = graphs[0].run.numSteps || graphs[1].run.numSteps;
  pairBy(/*usesName=*/true, areWatched ? hashShape : nullptr);
}

Key FlowMatcher::getKey(unsigned side, NodeId id, const Rule &rule) const {
  // A rank's part of a value is meant to have another shape.
  if (rule.label == NameAlone &&
      graphs[0].run.rank.count != graphs[1].run.rank.count)
    return 0;
  Key label = labels[side][id][rule.label];
  if (label == 0 || (rule.needsBalance && surplus.at(label) != 0))
    return 0;
  if (rule.reach != kStrict)
    return label;
  // A sum, as swapping the operands leaves an op's identity.
  for (NodeId operand : graphs[side].nodes[id].operands) {
    if (!partners.has(side, operand))
      return 0;
    label += hash_value(side == 0 ? operand : partners.get(side, operand));
  }
  return label;
}

/// Returns the unpaired nodes at each distance from `start`.
std::vector<SmallVector<NodeId>> FlowMatcher::getRings(unsigned side,
                                                       NodeId start,
                                                       Edges edges,
                                                       int reach) const {
  std::vector<SmallVector<NodeId>> rings;
  SmallDenseSet<NodeId, 16> seen;
  for (SmallVector<NodeId> ring = {start};;) {
    SmallVector<NodeId> next;
    for (NodeId id : ring)
      for (NodeId neighbour : graphs[side].nodes[id].*edges)
        if (!partners.has(side, neighbour) && seen.insert(neighbour).second)
          next.push_back(neighbour);
    if (next.empty())
      return rings;
    // Operands keep their order, which tells two of one kind apart.
    if (edges == &Node::users)
      sort(next);
    ring = rings.emplace_back(std::move(next));
    if (static_cast<int>(rings.size()) > reach || seen.size() > kMaxNodes)
      return rings;
  }
}

/// Returns false if the nearest paired ancestors of two nodes are all others.
bool FlowMatcher::shareAncestor(Pair nodes) const {
  constexpr size_t kMaxAncestors = 16;
  SmallVector<NodeId> paired[2];
  for (unsigned side : {0, 1}) {
    SmallSetVector<NodeId, kMaxAncestors> reached;
    reached.insert(nodes[side]);
    for (size_t next = 0; next < std::min(reached.size(), kMaxAncestors);
         ++next) {
      NodeId id = reached[next];
      reached.insert_range(graphs[side].nodes[id].operands);
      if (id != kRoot && partners.has(side, id))
        paired[side].push_back(side == 0 ? id : partners.get(side, id));
    }
  }
  return paired[0].empty() || paired[1].empty() ||
         any_of(paired[0],
                [&](NodeId id) { return is_contained(paired[1], id); });
}

/// Pairs the closest neighbours of `start` that agree under `rule`.
bool FlowMatcher::pairNearest(Pair start, Edges edges, const Rule &rule) {
  auto first = getRings(0, start[0], edges, rule.reach);
  if (first.empty())
    return false;
  auto second = getRings(1, start[1], edges, rule.reach);
  countPairs();
  size_t numPairs = partners.pairs.size();
  for (size_t distance = 0; distance + 1 < first.size() + second.size();
       ++distance) {
    for (size_t ring = 0; ring <= distance && ring < first.size(); ++ring) {
      // Far on both sides, only a balance says that they are the same.
      if (distance - ring >= second.size() ||
          (!rule.needsBalance && rule.label != Place && ring > 0 &&
           ring < distance))
        continue;
      partners.addByKey(
          {first[ring], second[distance - ring]},
          [&](unsigned side, NodeId id) { return getKey(side, id, rule); },
          [&](NodeId lhs, NodeId rhs) {
            return rule.label == Exact || rule.label == Content ||
                   shareAncestor({lhs, rhs});
          });
    }
    if (partners.pairs.size() > numPairs)
      return true;
  }
  return false;
}

void FlowMatcher::spread(size_t numRules) {
  for (size_t index = 0; index < numRules;) {
    if (numVisited[index] == partners.pairs.size()) {
      ++index;
      continue;
    }
    const Rule &rule = kRules[index];
    Pair start = partners.pairs[numVisited[index]];
    // All that a constant's users have in common is no evidence.
    bool isUsable = start[0] != kRoot || rule.reach == kStrict;
    bool hasPaired =
        isUsable &&
        (pairNearest(start, &Node::users, rule) ||
         (rule.reach != kStrict && pairNearest(start, &Node::operands, rule)));
    // A later user is reached from its other operands, so a value that a long
    // loop reads is not scanned again for each.
    if (!hasPaired || rule.reach == kStrict ||
        graphs[0].nodes[start[0]].users.size() > kMaxNodes)
      ++numVisited[index];
    if (hasPaired)
      index = 0;
  }
}

bool FlowMatcher::pairByPlace(bool needsSameOp) {
  auto getKey = [&](unsigned side, NodeId id) -> Key {
    Key label = labels[side][id][needsSameOp ? Prim : Place];
    const plan::ProbeInfo &probe = graphs[side].getProbe(id);
    if (label == 0)
      return 0;
    // With no place, only the probe's own name says that it is the same.
    return hash_combine(
        label, hashPlace(probe), probe.modulePath.value_or(""),
        probe.line > 0 ? "" : StringRef(probe.name).split('#').first);
  };
  size_t numPairs = partners.pairs.size();
  partners.addByKey(
      partners.getUnpaired(), getKey, [&](NodeId first, NodeId second) {
        return labels[0][first][Exact] == labels[1][second][Exact] ||
               shareAncestor({first, second});
      });
  return partners.pairs.size() > numPairs;
}

/// The decomposition of an op on a narrow type ends in a cast back to it.
static void followNarrowingCasts(const Graphs &graphs, Partners &partners) {
  auto getPrecision = [&](unsigned side, NodeId id) {
    const std::optional<record::Observation> &seen =
        graphs[side].nodes[id].seen;
    return seen ? getRounding(seen->type) : 0;
  };
  for (auto [index, pair] : enumerate(partners.pairs)) {
    unsigned wide = getPrecision(1, pair[1]) < getPrecision(0, pair[0]);
    double narrow = getPrecision(1 - wide, pair[1 - wide]);
    if (getPrecision(wide, pair[wide]) == narrow ||
        graphs[1].nodes[pair[1]].isInput ||
        hashShape(graphs[0], pair[0]) != hashShape(graphs[1], pair[1]))
      continue;
    for (NodeId user : graphs[wide].nodes[pair[wide]].users)
      if (!partners.has(wide, user) && getPrecision(wide, user) == narrow &&
          is_contained({"convert_element_type", "arith.truncf"},
                       graphs[wide].getPrim(user))) {
        partners.replace(index, wide, user);
        break;
      }
  }
}

/// Two ops of any kinds are one step if they read and feed the same pairs.
static void pairBetweenPairs(const Graphs &graphs, Partners &partners) {
  partners.addByKey(
      partners.getUnpaired(), [&](unsigned side, NodeId id) -> Key {
        const Node &node = graphs[side].nodes[id];
        if (node.isInput || node.users.empty() || node.kind == OpKind::Copy)
          return 0;
        Key key = hashShape(graphs[side], id);
        for (NodeId other : concat<const NodeId>(node.operands, node.users)) {
          if (!partners.has(side, other))
            return 0;
          key += hash_value(side == 0 ? other : partners.get(side, other));
        }
        return key;
      });
}

static double findCoarsestPrecision(const Graphs &graphs) {
  double coarsest = 0;
  for (const Graph &graph : graphs)
    for (const Node &node : graph.nodes)
      if (node.seen)
        coarsest = std::max(coarsest, getHalfPrecision(node.seen->type));
  return coarsest;
}

void diff::lineUpByFlow(const Graphs &graphs, Partners &partners) {
  FlowMatcher matcher(graphs, partners);
  matcher.pairInputs();
  lineUpResults(graphs, partners);
  auto pairByValue = [&](ValueRule rule) {
    Candidates computed = partners.getUnpaired([&](unsigned side, NodeId id) {
      const Node &node = graphs[side].nodes[id];
      return !node.isInput && !node.isResult &&
             !graphs[side].isRearranged(id) && !graphs[side].repeatsOperand(id);
    });
    lineUpByValue(graphs, computed, rule, partners);
  };
  // Elements that agree are better evidence than any rule but the first, and
  // those that are only near are better than the rules with no balance.
  matcher.spread(/*numRules=*/1);
  pairByValue({findCoarsestPrecision(graphs)});
  matcher.spread(kNumBalancedRules);
  pairByValue({});
  matcher.spread();
  for (bool needsSameOp : {true, false})
    if (matcher.pairByPlace(needsSameOp))
      matcher.spread();
  followNarrowingCasts(graphs, partners);
  pairBetweenPairs(graphs, partners);
}
