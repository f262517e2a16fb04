//===- Probes.cpp - The names of probes in a run --------------------------===//

#include "Analysis/Probes.h"
#include "Record/RunFolder.h"

using namespace mlir;

std::vector<sonde::NamedProbe> sonde::listProbes(Operation *root) {
  std::vector<NamedProbe> probes;
  record::UniqueNames names;
  root->walk<WalkOrder::PreOrder>([&](trace::DebugOp op) {
    probes.push_back({op, names.claim(op.getName().str())});
  });
  return probes;
}
