//===- Probes.cpp - The names of probes in a run --------------------------===//

#include "Analysis/Plan/Probes.h"
#include "llvm/ADT/StringMap.h"

using namespace mlir;
using namespace sonde::plan;

std::vector<sonde::plan::NamedProbe> sonde::plan::listProbes(Operation *root) {
  std::vector<NamedProbe> probes;
  llvm::StringMap<unsigned> copies;
  root->walk<WalkOrder::PreOrder>([&](trace::DebugOp op) {
    std::string name = op.getName().str();
    while (unsigned earlier = copies[name]++)
      name += "#" + std::to_string(earlier + 1);
    probes.push_back({op, std::move(name)});
  });
  return probes;
}
