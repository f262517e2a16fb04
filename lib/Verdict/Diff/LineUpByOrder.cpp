//===- LineUpByOrder.cpp - Pairs values of which no ops are known ---------===//

#include "Verdict/Diff/LineUp.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace sonde;
using namespace sonde::diff;

/// Pairs two stretches if they have the same shapes in the same order.
static void pairStretches(const Graphs &graphs, const Candidates &stretches,
                          Partners &partners) {
  if (equal(stretches[0], stretches[1], [&](NodeId first, NodeId second) {
        return hashShape(graphs[0], first) == hashShape(graphs[1], second);
      }))
    for (auto [first, second] : zip_equal(stretches[0], stretches[1]))
      partners.add(first, second);
}

void diff::lineUpByOrder(const Graphs &graphs, Partners &partners) {
  Candidates results = partners.getUnpaired([&](unsigned side, NodeId id) {
    return !graphs[side].nodes[id].isInput && !graphs[side].nodes[id].isResult;
  });
  partners.addByKey(results, [&](unsigned side, NodeId id) -> Key {
    StringRef name = graphs[side].getName(id);
    return name.empty() ? 0
                        : Key(hash_combine(name, hashShape(graphs[side], id)));
  });
  partners.addByKey(results, [&](unsigned side, NodeId id) {
    return hashContent(graphs[side], id);
  });

  // Each stretch of unpaired values goes by the pair that it follows.
  std::array<std::vector<SmallVector<NodeId>>, 2> stretches;
  for (unsigned side : {0, 1}) {
    stretches[side].resize(graphs[side].nodes.size());
    NodeId anchor = kRoot;
    for (NodeId id : results[side]) {
      if (partners.has(side, id))
        anchor = id;
      else
        stretches[side][anchor].push_back(id);
    }
  }
  for (size_t index = 0, count = partners.pairs.size(); index < count;
       ++index) {
    auto [first, second] = partners.pairs[index];
    pairStretches(graphs, {stretches[0][first], stretches[1][second]},
                  partners);
  }
}
