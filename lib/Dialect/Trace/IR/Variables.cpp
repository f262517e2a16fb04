//===- Variables.cpp - The Python variables of values ---------------------===//

#include "Dialect/Trace/IR/Variables.h"
#include "Dialect/Trace/IR/Expressions.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "sonde/Dialect/Trace/IR/TraceOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace sonde::trace {

SmallVector<VariableAttr> getResultVariables(Operation *op) {
  Attribute targets =
      TypeSwitch<Operation *, Attribute>(op)
          .Case([](SymbolOp op) { return op.getTargetsAttr(); })
          .Case([](UnpackSequenceOp op) { return op.getVariablesAttr(); })
          .Case<PackSequenceOp, LiteralOp>(
              [](auto op) { return op.getVariableAttr(); })
          .Default(Attribute());
  SmallVector<VariableAttr> variables;
  if (targets) {
    forEachLeaf(targets, [&](Attribute leaf) {
      if (auto variable = dyn_cast<VariableAttr>(leaf))
        variables.push_back(variable);
    });
  }
  variables.resize(op->getNumResults());
  return variables;
}

VariableAttr getVariable(Value value) {
  if (auto result = dyn_cast<OpResult>(value)) {
    unsigned index = result.getResultNumber();
    // An unpack can be too wide to list its variables for each question.
    if (auto unpack = dyn_cast<UnpackSequenceOp>(result.getOwner())) {
      ArrayAttr variables = unpack.getVariablesAttr();
      return variables ? cast<VariableAttr>(variables[index]) : nullptr;
    }
    return getResultVariables(result.getOwner())[index];
  }
  auto argument = cast<BlockArgument>(value);
  Block *block = argument.getOwner();
  auto function = dyn_cast_or_null<FunctionOpInterface>(block->getParentOp());
  if (!function || !block->isEntryBlock() ||
      argument.getArgNumber() >= function.getNumArguments())
    return nullptr;
  return function.getArgAttrOfType<VariableAttr>(
      argument.getArgNumber(), TraceDialect::kVariableAttrName);
}

VariableAttr VariableCache::get(Value value) {
  auto result = dyn_cast<OpResult>(value);
  if (!result || result.getOwner()->getNumResults() == 1)
    return getVariable(value);
  auto [entry, isNew] = byOp.try_emplace(result.getOwner());
  if (isNew)
    entry->second = getResultVariables(result.getOwner());
  return entry->second[result.getResultNumber()];
}

static Attribute replaceTargets(Attribute targets, StringRef placeholder) {
  MLIRContext *context = targets.getContext();
  if (isa<VariableAttr>(targets))
    return ValueAttr::get(context);
  ArrayAttr elements = getSequenceElements(targets);
  if (!elements)
    return getNameExpr(context, placeholder);
  elements = ArrayAttr::get(
      context, llvm::map_to_vector(elements, [&](Attribute element) {
        return replaceTargets(element, placeholder);
      }));
  if (isa<TupleAttr>(targets))
    return TupleAttr::get(context, elements);
  return elements;
}

Attribute getResultExpr(SymbolOp symbol, StringRef placeholder) {
  if (Attribute targets = symbol.getTargetsAttr())
    return replaceTargets(targets, placeholder);
  if (symbol.getNumResults() == 0)
    return nullptr;
  ArrayAttr values =
      getExprsOrValues(symbol.getContext(), nullptr, symbol.getNumResults());
  return values.size() == 1 ? values[0]
                            : TupleAttr::get(symbol.getContext(), values);
}

} // namespace sonde::trace
