//===- Partners.cpp - The pairs of values of two runs ---------------------===//

#include "Verdict/Diff/LineUp.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLExtras.h"

#include <map>

using namespace llvm;
using namespace sonde::diff;

Partners::Partners(const Graphs &graphs) {
  for (unsigned side : {0, 1})
    partners[side].assign(graphs[side].nodes.size(), kNoNode);
  add(kRoot, kRoot);
}

void Partners::add(NodeId first, NodeId second) {
  partners[0][first] = second;
  partners[1][second] = first;
  pairs.push_back({first, second});
}

void Partners::replace(size_t pair, unsigned side, NodeId id) {
  if (auto found = byValue.find(pairs[pair][1]);
      side == 1 && found != byValue.end()) {
    Alignment alignment = std::move(found->second);
    byValue.erase(found);
    byValue[id] = std::move(alignment);
  }
  partners[side][std::exchange(pairs[pair][side], id)] = kNoNode;
  partners[side][id] = pairs[pair][1 - side];
  partners[1 - side][pairs[pair][1 - side]] = id;
}

Candidates Partners::getUnpaired() const {
  return getUnpaired([](unsigned, NodeId) { return true; });
}

Candidates
Partners::getUnpaired(function_ref<bool(unsigned, NodeId)> isWanted) const {
  Candidates unpaired;
  for (unsigned side : {0, 1})
    for (NodeId id = 0; id < partners[side].size(); ++id)
      if (!has(side, id) && isWanted(side, id))
        unpaired[side].push_back(id);
  return unpaired;
}

void Partners::addByKey(const Candidates &candidates,
                        function_ref<Key(unsigned, NodeId)> getKey,
                        function_ref<bool(NodeId, NodeId)> isPlausible) {
  std::map<Key, Candidates> groups;
  for (unsigned side : {0, 1})
    for (NodeId id : candidates[side])
      if (Key key = has(side, id) ? 0 : getKey(side, id))
        groups[key][side].push_back(id);
  size_t start = pairs.size();
  for (const auto &[key, group] : groups)
    if (group[0].size() == group[1].size())
      for (auto [first, second] : zip_equal(group[0], group[1]))
        if (!isPlausible || isPlausible(first, second))
          add(first, second);
  // Hashes differ from process to process, and the result must not.
  std::sort(pairs.begin() + start, pairs.end());
}

Key sonde::diff::hashShape(const Graph &graph, NodeId id) {
  const Node &node = graph.nodes[id];
  // Past a gap, only the same hit can be the same value.
  hash_code hash = hash_value(node.isAfterGap ? node.hit : 0);
  if (!node.seen)
    return hash_combine(hash, graph.getValue(id).type);
  for (int64_t size : node.seen->shape)
    if (size != 1)
      hash = hash_combine(hash, size);
  return hash;
}

Key sonde::diff::hashContent(const Graph &graph, NodeId id) {
  const std::optional<record::Observation> &seen = graph.nodes[id].seen;
  if (!seen || !seen->summary ||
      seen->summary->hashKind == record::Summary::NoHash)
    return 0;
  return hash_combine(hashShape(graph, id), seen->summary->hash);
}
