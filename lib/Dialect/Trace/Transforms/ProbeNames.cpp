//===- ProbeNames.cpp - Names new probes ----------------------------------===//

#include "Dialect/Trace/Transforms/ProbeNames.h"
#include "Analysis/Flow/Calls.h"
#include "Analysis/Rules/RuleMatcher.h"
#include "Dialect/Trace/IR/Expressions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::trace;
using namespace sonde::rules;

static StringRef getPrefix(Phase phase) {
  return phase == Phase::Pre ? "debug_pre_" : "debug_post_";
}

std::string trace::getProbeScope(Operation *function) {
  std::string name = flow::getFunctionName(function).str(), path = name;
  for (Operation *parent = function->getParentOp();
       parent && parent->getParentOp(); parent = parent->getParentOp())
    path += "::" + flow::getFunctionName(parent).str();
  // A name keeps only these characters.
  if (llvm::all_of(path, [](char c) { return llvm::isAlnum(c) || c == '_'; }))
    return name;
  return name + "_" +
         llvm::utohexstr(llvm::xxh3_64bits(path) >> 32, /*LowerCase=*/true);
}

ProbeNamer::ProbeNamer(ArrayRef<DebugOp> existing, uint32_t numOps,
                       StringRef scope)
    : scope(scope.empty() ? "" : scope.str() + "_"), lastNumber(numOps) {
  for (DebugOp probe : existing) {
    ProbeName name = probe.getName();
    existingNames.insert({name.getStem(), name.getNumber()});
    takenNumbers.insert(name.getNumber());
    lastNumber = std::max(lastNumber, name.getNumber());
  }
}

StringAttr ProbeNamer::getStem(Operation *op, Phase phase) {
  StringAttr &stem = stems[{getDisplayName(op), phase == Phase::Post}];
  if (stem)
    return stem;
  std::string text = getPrefix(phase).str();
  auto symbol = dyn_cast<SymbolOp>(op);
  StringRef name =
      symbol ? dropModule(symbol.getCallee()) : op->getName().getStringRef();
  for (char c : scope + name.str())
    text.push_back(llvm::isAlnum(c) || !llvm::isASCII(c) ? c : '_');
  if (llvm::isDigit(text.back()))
    text.push_back('_');
  return stem = StringAttr::get(op->getContext(), text);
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

std::pair<ProbeName, ProbeName> ProbeNamer::getNames(Operation *op,
                                                     uint32_t number) {
  DebugOp pre, post;
  if (!existingNames.empty()) {
    pre = findProbe(op, Phase::Pre);
    post = findProbe(op, Phase::Post);
  }
  if (pre && post)
    return {};

  // An op that has one of its probes gives the other the same name.
  if (DebugOp sibling = pre ? pre : post) {
    std::string text = sibling.getName().str();
    if (StringRef suffix = text;
        suffix.consume_front(getPrefix(sibling.getPhase()))) {
      ProbeName name(
          op->getContext(),
          (getPrefix(pre ? Phase::Post : Phase::Pre) + suffix).str());
      if (existingNames.contains({name.getStem(), name.getNumber()}))
        return {};
      return {pre ? ProbeName() : name, post ? ProbeName() : name};
    }
  }

  if (takenNumbers.contains(number))
    number = ++lastNumber;
  return {pre ? ProbeName() : ProbeName(getStem(op, Phase::Pre), number),
          post ? ProbeName() : ProbeName(getStem(op, Phase::Post), number)};
}
