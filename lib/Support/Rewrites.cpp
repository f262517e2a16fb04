//===- Rewrites.cpp - Changes to signatures -------------------------------===//

#include "Support/Rewrites.h"
#include "mlir/IR/Builders.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"

using namespace mlir;

/// Lengthens one of the lists that have an entry for each argument or result.
static void appendEntry(Operation *op, StringRef name, Attribute entry) {
  auto list = op->getAttrOfType<ArrayAttr>(name);
  if (!list)
    return;
  SmallVector<Attribute> entries(list.getValue());
  entries.push_back(entry);
  op->setAttr(name, ArrayAttr::get(op->getContext(), entries));
}

/// IREE's functions and calls say for each result which operand it is.
static void appendUntied(Operation *op) {
  appendEntry(op, "tied_operands", Builder(op).getIndexAttr(-1));
}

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
  appendUntied(wider);
  appendEntry(wider, "res_attrs", DictionaryAttr::get(type.getContext()));
  return wider;
}

FunctionType sonde::getFunctionType(Operation *function) {
  if (auto known = dyn_cast<FunctionOpInterface>(function))
    return dyn_cast<FunctionType>(known.getFunctionType());
  auto type = function->getAttrOfType<TypeAttr>("function_type");
  return type ? dyn_cast<FunctionType>(type.getValue()) : nullptr;
}

BlockArgument sonde::appendArgument(Operation *function, Type type) {
  FunctionType old = getFunctionType(function);
  Region &body = function->getRegion(0);
  if (auto known = dyn_cast<FunctionOpInterface>(function)) {
    (void)known.insertArgument(old.getNumInputs(), type, {}, known.getLoc());
    return body.getArguments().back();
  }
  function->setAttr("function_type", TypeAttr::get(old.getWithArgsAndResults(
                                         old.getNumInputs(), type, {}, {})));
  appendEntry(function, "arg_attrs", DictionaryAttr::get(type.getContext()));
  return body.addArgument(type, function->getLoc());
}

void sonde::appendResult(Operation *function, Type type) {
  FunctionType old = getFunctionType(function);
  appendUntied(function);
  if (auto known = dyn_cast<FunctionOpInterface>(function))
    return (void)known.insertResult(old.getNumResults(), type, {});
  function->setAttr("function_type", TypeAttr::get(old.getWithArgsAndResults(
                                         {}, {}, old.getNumResults(), type)));
  appendEntry(function, "res_attrs", DictionaryAttr::get(type.getContext()));
}

void sonde::setLastResultAttr(Operation *function, StringRef name,
                              Attribute value) {
  unsigned count = getFunctionType(function).getNumResults();
  if (auto known = dyn_cast<FunctionOpInterface>(function))
    return known.setResultAttr(count - 1, name, value);
  Builder builder(function);
  SmallVector<Attribute> all(count, builder.getDictionaryAttr({}));
  if (auto old = function->getAttrOfType<ArrayAttr>("res_attrs"))
    llvm::copy(old.getValue().take_front(count), all.begin());
  NamedAttrList last(dyn_cast<DictionaryAttr>(all.back()));
  last.set(name, value);
  all.back() = last.getDictionary(builder.getContext());
  function->setAttr("res_attrs", builder.getArrayAttr(all));
}

SmallVector<Operation *> sonde::getReturns(Operation *function) {
  SmallVector<Operation *> returns;
  for (Block &block : function->getRegion(0))
    if (!block.empty() && block.hasNoSuccessors() &&
        block.back().mightHaveTrait<OpTrait::ReturnLike>())
      returns.push_back(&block.back());
  return returns;
}

Operation *sonde::splitOffBody(Operation *function,
                               SymbolTableCollection &tables,
                               SymbolUsers &users) {
  MLIRContext *context = function->getContext();
  Location loc = function->getLoc();
  FunctionType type = getFunctionType(function);
  // Only its own dialect knows how to call a function, and to return from it.
  bool isFunc = isa<func::FuncOp>(function);
  Operation *someCall = isFunc ? nullptr : users.get(function).front();
  Operation *someReturn = isFunc ? nullptr : getReturns(function).front();
  std::string name = SymbolTable::getSymbolName(function).str() + "_body";
  Operation *inner = isFunc ? func::FuncOp::create(loc, name, type)
                            : function->cloneWithoutRegions();
  SymbolTable::setSymbolName(inner, name);
  inner->setAttr("sym_visibility", StringAttr::get(context, "private"));
  inner->getRegion(0).takeBody(function->getRegion(0));
  users.redirect(function, tables.getSymbolTable(function->getParentOp())
                               .insert(inner, function->getIterator()));

  Block &body = function->getRegion(0).emplaceBlock();
  for (BlockArgument old : inner->getRegion(0).getArguments())
    body.addArgument(old.getType(), old.getLoc());
  auto builder = ImplicitLocOpBuilder::atBlockEnd(loc, &body);
  if (isFunc) {
    auto call = func::CallOp::create(builder, cast<func::FuncOp>(inner),
                                     body.getArguments());
    func::ReturnOp::create(builder, call.getResults());
    return inner;
  }
  Operation *call = builder.clone(*someCall);
  call->setOperands(body.getArguments());
  builder.clone(*someReturn)->setOperands(call->getResults());
  return inner;
}
