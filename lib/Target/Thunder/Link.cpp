//===- Link.cpp - Pairs backward traces with their forwards ---------------===//

#include "Target/Thunder/Link.h"
#include "Dialect/Trace/IR/TrainingStep.h"
#include "Dialect/Trace/IR/Variables.h"
#include "sonde/Dialect/Trace/IR/TraceOps.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::trace;

static StringAttr getName(Value value) {
  VariableAttr variable = getVariable(value);
  return variable ? variable.getName() : nullptr;
}

static bool isBackward(FunctionOpInterface function) {
  return function.getNumArguments() == 2 &&
         (getName(function.getArgument(0)) == "saved_for_backward" ||
          getName(function.getArgument(1)) == "cotangents");
}

static UnpackSequenceOp findUnpack(Value sequence) {
  for (Operation *user : sequence.getUsers())
    if (auto unpack = dyn_cast<UnpackSequenceOp>(user))
      return unpack;
  return nullptr;
}

/// Returns true if `backward` unpacks the tensors in `saved` by their names.
static bool unpacksSameNames(FunctionOpInterface backward,
                             PackSequenceOp saved) {
  UnpackSequenceOp parts = findUnpack(backward.getArgument(0));
  if (!parts || parts.getElements().empty())
    return false;
  UnpackSequenceOp unpack = findUnpack(parts.getResult(0));
  auto pack = saved.getElements().front().getDefiningOp<PackSequenceOp>();
  return unpack && llvm::equal(unpack.getElements(), pack.getElements(),
                               [](Value element, Value savedValue) {
                                 return getName(element) == "_" ||
                                        getName(element) == getName(savedValue);
                               });
}

void thunder::linkBackwardTraces(ModuleOp module) {
  auto functions = llvm::to_vector(module.getOps<FunctionOpInterface>());
  auto *dialect = module.getContext()->getLoadedDialect<TraceDialect>();
  SmallVector<bool> taken(functions.size());

  for (auto [position, backward] : llvm::enumerate(functions)) {
    if (!isBackward(backward))
      continue;
    using Rank = std::tuple<bool, bool, bool, size_t>;
    std::optional<std::pair<Rank, size_t>> best;
    for (auto [index, forward] : llvm::enumerate(functions)) {
      std::optional<ForwardResults> results = ForwardResults::get(forward);
      if (!results || index == position)
        continue;
      Rank rank(!unpacksSameNames(backward, results->saved), taken[index],
                index > position, llvm::AbsoluteDifference(index, position));
      if (!best || rank < best->first)
        best = {rank, index};
    }
    if (!best)
      continue;
    taken[best->second] = true;
    dialect->getForwardAttrHelper().setAttr(
        backward, FlatSymbolRefAttr::get(functions[best->second]));
  }
}
