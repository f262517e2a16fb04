//===- Probes.cpp - The names of probes in a run --------------------------===//

#include "Analysis/Plan/Probes.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Threading.h"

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

std::optional<std::string> sonde::plan::findComplaint(Operation *op) {
  std::string complaint;
  uint64_t thread = llvm::get_threadid();
  ScopedDiagnosticHandler handler(op->getContext(), [&](Diagnostic &diag) {
    if (llvm::get_threadid() != thread)
      return failure();
    complaint = diag.str();
    return success();
  });
  if (succeeded(op->getName().verifyInvariants(op)) &&
      succeeded(op->getName().verifyRegionInvariants(op)))
    return std::nullopt;
  return complaint;
}
