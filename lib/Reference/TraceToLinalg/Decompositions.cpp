//===- Decompositions.cpp - Follows results into their calls --------------===//

#include "Reference/TraceToLinalg/Decompositions.h"
#include "Reference/TraceToLinalg/MapElements.h"
#include "sonde/Dialect/Trace/IR/TraceOps.h"

using namespace mlir;
using namespace sonde::trace;

/// Returns the value in or around `op` that has the name of `result`.
static Value findNamesake(SymbolOp op, Value result, VariableCache &variables) {
  SmallVector<Value> candidates = op.getInputs();
  for (Operation &child : op.getDecomposition().getOps())
    llvm::append_range(candidates, child.getResults());
  VariableAttr wanted = variables.get(result);
  for (Value candidate : llvm::reverse(candidates))
    if (VariableAttr variable = variables.get(candidate);
        wanted && variable && variable.getName() == wanted.getName())
      return candidate;
  return nullptr;
}

Value sonde::trace_to_linalg::findInDecomposition(OpResult result,
                                                  VariableCache &variables) {
  auto op = cast<SymbolOp>(result.getOwner());
  ValueRange yielded =
      op.getDecomposition().front().getTerminator()->getOperands();
  return yielded.empty() ? findNamesake(op, result, variables)
                         : yielded[result.getResultNumber()];
}

StringRef sonde::trace_to_linalg::findMakingPrim(Value value,
                                                 VariableCache &variables) {
  auto outermost = value.getDefiningOp<SymbolOp>(), op = outermost;
  StringRef prim;
  while (op && outermost->isAncestor(op)) {
    if (!op.getDecomposition().empty()) {
      value = findInDecomposition(cast<OpResult>(value), variables);
    } else {
      // A cast counts if nothing computes, and a copy if nothing casts either.
      StringRef name = getPrimName(op.getCallee());
      bool isCopy = name == "clone" || name == "shallow_copy";
      if (!isCopy || prim.empty())
        prim = name;
      if (op.getNumOperands() == 0 ||
          (!isCopy && name != "convert_element_type"))
        break;
      value = op.getOperand(0);
    }
    op = value ? value.getDefiningOp<SymbolOp>() : nullptr;
  }
  return prim.empty() && outermost ? getPrimName(outermost.getCallee()) : prim;
}

bool sonde::trace_to_linalg::narrowsInPlace(SymbolOp op) {
  StringRef plain = op.getCallee();
  if (!plain.consume_back("_") || op.getNumOperands() == 0)
    return false;
  auto target = dyn_cast<TensorType>(op.getOperand(0).getType());
  for (auto child : op.getDecomposition().getOps<SymbolOp>())
    if (target && child.getCallee() == plain && child.getNumResults() == 1)
      if (auto result = dyn_cast<TensorType>(child.getResult(0).getType()))
        return getKind(result.getElementType()) >= Kind::Float &&
               getKind(target.getElementType()) < Kind::Float;
  return false;
}
