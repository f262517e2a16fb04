//===- Rewrites.cpp - Changes to signatures -------------------------------===//

#include "Support/Rewrites.h"
#include "mlir/IR/Builders.h"

using namespace mlir;

Operation *sonde::addResult(Operation *op, Type type) {
  SmallVector<Type> types(op->getResultTypes());
  types.push_back(type);
  Operation *wider = OpBuilder(op).insert(Operation::create(
      op->getLoc(), op->getName(), types, op->getOperands(),
      op->getDiscardableAttrDictionary(), op->getPropertiesStorage(),
      op->getSuccessors(), op->getNumRegions()));
  for (auto [to, from] : llvm::zip_equal(wider->getRegions(), op->getRegions()))
    to.takeBody(from);
  op->replaceAllUsesWith(wider->getResults().drop_back());
  op->erase();
  return wider;
}

func::FuncOp sonde::splitOffBody(func::FuncOp function,
                                 SymbolTableCollection &tables,
                                 SymbolUsers &users) {
  auto inner = func::FuncOp::create(function.getLoc(),
                                    (function.getName() + "_body").str(),
                                    function.getFunctionType());
  inner.setPrivate();
  inner.getBody().takeBody(function.getBody());
  users.redirect(function, tables.getSymbolTable(function->getParentOp())
                               .insert(inner, function->getIterator()));

  auto builder = ImplicitLocOpBuilder::atBlockEnd(function.getLoc(),
                                                  function.addEntryBlock());
  for (auto [outer, old] :
       llvm::zip_equal(function.getArguments(), inner.getArguments()))
    outer.setLoc(old.getLoc());
  func::ReturnOp::create(
      builder, func::CallOp::create(builder, inner, function.getArguments())
                   .getResults());
  return inner;
}
