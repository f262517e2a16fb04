//===- ProbeNames.cpp - Names new probes ----------------------------------===//

#include "Dialect/Trace/Transforms/ProbeNames.h"
#include "Analysis/RuleMatcher.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::trace;

static constexpr StringLiteral kPrePrefix = "debug_pre_";
static constexpr StringLiteral kPostPrefix = "debug_post_";

ProbeNamer::ProbeNamer(ArrayRef<DebugOp> existing, uint64_t numOps)
    : lastNumber(numOps) {
  for (DebugOp probe : existing) {
    StringRef name = probe.getName();
    existingNames.insert(name);
    uint32_t number;
    if (name.substr(name.rtrim("0123456789").size()).getAsInteger(10, number))
      continue;
    takenNumbers.insert(number);
    lastNumber = std::max<uint64_t>(lastNumber, number);
  }
}

StringRef ProbeNamer::getStem(Operation *op) {
  std::string &stem = stems[getDisplayName(op)];
  if (!stem.empty())
    return stem;
  auto symbol = dyn_cast<SymbolOp>(op);
  for (char c : symbol ? symbol.getSymbolName() : op->getName().getStringRef())
    stem.push_back(llvm::isAlnum(c) || !llvm::isASCII(c) ? c : '_');
  if (stem.empty() || llvm::isDigit(stem.back()))
    stem.push_back('_');
  return stem;
}

/// Returns the probe that `op` has on one side, or null.
static DebugOp findProbe(Operation *op, Phase phase) {
  auto belongs = [&](DebugOp probe) {
    return probe.getPhase() == phase &&
           probe.getTargetAttr() == getDisplayName(op);
  };
  auto getNeighbor = [&](Operation *from) {
    return dyn_cast_or_null<DebugOp>(phase == Phase::Pre ? from->getPrevNode()
                                                         : from->getNextNode());
  };
  for (DebugOp probe = getNeighbor(op); probe; probe = getNeighbor(probe))
    if (belongs(probe))
      return probe;
  // A pure op can be hoisted away from its probes.
  for (Operation *user : op->getUsers())
    if (auto probe = dyn_cast<DebugOp>(user);
        probe && belongs(probe) &&
        llvm::is_contained(probe.getOutputs(), op->getResult(0)))
      return probe;
  return nullptr;
}

std::pair<StringAttr, StringAttr> ProbeNamer::getNames(Operation *op,
                                                       uint64_t number,
                                                       bool wantsPre,
                                                       bool wantsPost) {
  DebugOp pre, post;
  if (!existingNames.empty()) {
    pre = findProbe(op, Phase::Pre);
    post = findProbe(op, Phase::Post);
  }

  // An op that has one of its probes gives the other the same number.
  StringRef inherited = pre ? pre.getName() : post ? post.getName() : "";
  SmallString<64> suffix;
  if (inherited.consume_front(pre ? kPrePrefix : kPostPrefix))
    suffix = inherited;
  else
    llvm::raw_svector_ostream(suffix)
        << getStem(op)
        << (takenNumbers.contains(number) ? ++lastNumber : number);

  auto getName = [&](StringRef prefix) -> StringAttr {
    SmallString<64> name({prefix, suffix});
    if (!existingNames.empty() && existingNames.contains(name))
      return nullptr;
    return StringAttr::get(op->getContext(), name);
  };
  return {wantsPre && !pre ? getName(kPrePrefix) : nullptr,
          wantsPost && !post ? getName(kPostPrefix) : nullptr};
}
