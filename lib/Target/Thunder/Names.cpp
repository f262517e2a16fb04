//===- Names.cpp - Chooses the Python name of each value ------------------===//

#include "Target/Thunder/Names.h"
#include "Dialect/Trace/IR/Variables.h"
#include "Target/Thunder/Lexer.h"
#include "sonde/Dialect/Trace/IR/TraceOps.h"

using namespace mlir;
using namespace sonde::thunder;
using namespace sonde::trace;

ValueNames::ValueNames(Operation *function) {
  auto prefer = [&](Value value, VariableAttr variable) {
    if (!variable || !isIdentifier(variable.getName()))
      return;
    names[value] = variable.getName();
    used.insert(variable.getName());
  };
  Block &body = function->getRegion(0).front();
  for (BlockArgument argument : body.getArguments())
    prefer(argument, getVariable(argument));
  function->walk([&](Operation *op) {
    for (auto [result, variable] :
         llvm::zip_equal(op->getResults(), getResultVariables(op)))
      prefer(result, variable);
  });
  nameBlock(body);
}

StringRef ValueNames::makeFreshName() {
  while (true) {
    auto [entry, isNew] = used.insert("t" + std::to_string(counter++));
    if (isNew)
      return entry->getKey();
  }
}

static bool isUsedAfter(Value value, Operation *op) {
  return llvm::any_of(value.getUsers(), [&](Operation *user) {
    Operation *statement = op->getBlock()->findAncestorOpInBlock(*user);
    return statement && op->isBeforeInBlock(statement);
  });
}

void ValueNames::nameBlock(Block &block) {
  DenseMap<StringRef, Value> holders;
  auto define = [&](Value value, Operation *op) {
    StringRef name = names.lookup(value);
    Value holder = holders.lookup(name);
    if (name.empty() || (holder && (!op || isUsedAfter(holder, op))))
      name = makeFreshName();
    names[value] = name;
    holders[name] = value;
  };
  for (BlockArgument argument : block.getArguments())
    define(argument, nullptr);

  for (Operation &op : block) {
    auto unpack = dyn_cast<UnpackSequenceOp>(op);
    for (OpResult result : op.getResults())
      if (!unpack || !unpack.discards(result.getResultNumber()) ||
          !result.use_empty())
        define(result, &op);

    auto symbol = dyn_cast<SymbolOp>(op);
    if (!symbol || symbol.getDecomposition().empty())
      continue;
    // In the text, a shared name is all that ties a decomposition to the
    // results of its call.
    Block *body = symbol.getBody();
    for (auto [yielded, result] :
         llvm::zip(body->getTerminator()->getOperands(), op.getResults()))
      if (yielded.getParentBlock() == body)
        names[yielded] = (*this)[result];
    nameBlock(*body);
  }
}
