//===- TraceOps.cpp - Ops of the trace dialect ----------------------------===//

#include "sonde/Dialect/Trace/IR/TraceOps.h"
#include "Dialect/Trace/IR/Assembly.h"
#include "Dialect/Trace/IR/Expressions.h"
#include "Dialect/Trace/IR/PythonTypes.h"
#include "Dialect/Trace/IR/Variables.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace sonde::trace;

#define GET_OP_CLASSES
#include "sonde/Dialect/Trace/IR/TraceOps.cpp.inc"

static void nameResults(Operation *op, OpAsmSetValueNameFn setName) {
  for (auto [result, variable] :
       llvm::zip_equal(op->getResults(), getResultVariables(op)))
    if (variable)
      setName(result, variable.getName());
}

static LogicalResult verifyExpr(Operation *op, StringRef attrName,
                                Attribute expr, size_t numOperands) {
  if (!expr || countValues(expr) == numOperands)
    return success();
  return op->emitOpError() << "'" << attrName << "' holds " << countValues(expr)
                           << " values for " << numOperands << " operands";
}

/// Checks that `types`, an op's operands or results, are those in `sequence`
/// if that is a builtin tuple.
static LogicalResult verifyTuple(Operation *op, Type sequence, TypeRange types,
                                 StringRef role) {
  auto tuple = dyn_cast<TupleType>(sequence);
  if (!tuple)
    return success();
  if (tuple.size() != types.size())
    return op->emitOpError()
           << "has " << types.size() << " " << role << "s, but " << tuple
           << " has " << tuple.size() << " elements";
  for (auto [index, type, element] : llvm::enumerate(types, tuple.getTypes()))
    if (type != element)
      return op->emitOpError()
             << role << " #" << index << " has type " << type
             << ", but that element of the tuple has type " << element;
  return success();
}

//===----------------------------------------------------------------------===//
// DebugOp
//===----------------------------------------------------------------------===//

void DebugOp::build(OpBuilder &builder, OperationState &state, Phase phase,
                    ProbeName name, StringAttr target, ValueRange outputs,
                    ValueRange inputs, ArrayAttr outputExprs,
                    ArrayAttr inputExprs) {
  state.addOperands(outputs);
  state.addOperands(inputs);
  auto &properties = state.getOrAddProperties<Properties>();
  properties.phase = PhaseAttr::get(builder.getContext(), phase);
  properties.name = name;
  properties.target = target;
  properties.num_outputs = static_cast<int32_t>(outputs.size());
  properties.output_exprs = outputExprs;
  properties.input_exprs = inputExprs;
}

LogicalResult DebugOp::verify() {
  if (getNumOutputs() < 0 ||
      static_cast<unsigned>(getNumOutputs()) > getNumOperands())
    return emitOpError() << "cannot have " << getNumOutputs()
                         << " results among " << getNumOperands() << " values";
  if (!getName())
    return emitOpError("must have a name");
  if (getVariables() && getVariables()->size() != getNumOperands())
    return emitOpError() << "has " << getVariables()->size()
                         << " variables for " << getNumOperands() << " values";
  if (getPhase() == Phase::Pre && (!getOutputs().empty() || getOutputExprs()))
    return emitOpError("cannot observe results before its op has run");
  if (failed(verifyExpr(*this, "output_exprs", getOutputExprsAttr(),
                        getOutputs().size())))
    return failure();
  return verifyExpr(*this, "input_exprs", getInputExprsAttr(),
                    getInputs().size());
}

void DebugOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  for (OpOperand &operand : (*this)->getOpOperands())
    if (isa<BaseMemRefType>(operand.get().getType()))
      effects.emplace_back(MemoryEffects::Read::get(), &operand);
  effects.emplace_back(MemoryEffects::Write::get(), TraceResource::get());
}

//===----------------------------------------------------------------------===//
// SymbolOp
//===----------------------------------------------------------------------===//

void SymbolOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  nameResults(*this, setName);
}

/// Returns how many variables `targets` holds, if it is well formed.
static std::optional<size_t> countTargets(Attribute targets) {
  if (isa<VariableAttr>(targets))
    return 1;
  if (isNameExpr(targets, "_"))
    return 0;
  ArrayAttr elements = getSequenceElements(targets);
  if (!elements)
    return std::nullopt;
  size_t total = 0;
  for (Attribute element : elements) {
    std::optional<size_t> count = countTargets(element);
    if (!count)
      return std::nullopt;
    total += *count;
  }
  return total;
}

LogicalResult SymbolOp::verify() {
  if (getCallee().empty())
    return emitOpError("must have a callee");
  if (Attribute targets = getTargetsAttr()) {
    std::optional<size_t> count = countTargets(targets);
    if (!count)
      return emitOpError("'targets' must be variables, or tuples and lists of "
                         "them, but got ")
             << targets;
    if (*count != getNumResults())
      return emitOpError() << "'targets' holds " << *count << " variables for "
                           << getNumResults() << " results";
  }
  return verifyExpr(*this, "arguments", getArgumentsAttr(), getInputs().size());
}

LogicalResult SymbolOp::verifyRegions() {
  if (getDecomposition().empty())
    return success();
  if (getBody()->getNumArguments() != 0)
    return emitOpError("decomposition must have no arguments");
  auto yield = dyn_cast<YieldOp>(getBody()->back());
  if (!yield)
    return emitOpError("decomposition must end in 'trace.yield'");
  if (yield.getValues().empty() ||
      llvm::equal(yield.getValues().getTypes(), getResultTypes(), typesAgree))
    return success();
  InFlightDiagnostic diag = emitOpError("returns (")
                            << getResultTypes()
                            << "), but its decomposition yields ("
                            << yield.getValues().getTypes() << ")";
  diag.attachNote(yield.getLoc()) << "the decomposition ends here";
  return diag;
}

//===----------------------------------------------------------------------===//
// PackSequenceOp
//===----------------------------------------------------------------------===//

void PackSequenceOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  nameResults(*this, setName);
}

LogicalResult PackSequenceOp::verify() {
  return verifyTuple(*this, getType(), getElements().getTypes(), "operand");
}

//===----------------------------------------------------------------------===//
// UnpackSequenceOp
//===----------------------------------------------------------------------===//

void UnpackSequenceOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  nameResults(*this, setName);
}

bool UnpackSequenceOp::discards(unsigned index) {
  VariableAttr variable = getVariable(getResult(index));
  return isa<PyNoneType>(getType(index)) && variable &&
         variable.getName() == "_";
}

LogicalResult UnpackSequenceOp::verify() {
  for (auto [name, array] :
       {std::pair(getVariablesAttrName(), getVariablesAttr()),
        std::pair(getElementTypesAttrName(), getElementTypesAttr())})
    if (array && array.size() != getNumResults())
      return emitOpError() << "'" << name.getValue() << "' has " << array.size()
                           << " entries for " << getNumResults() << " results";
  return verifyTuple(*this, getSequence().getType(), getResultTypes(),
                     "result");
}

LogicalResult UnpackSequenceOp::fold(FoldAdaptor,
                                     SmallVectorImpl<OpFoldResult> &results) {
  auto pack = getSequence().getDefiningOp<PackSequenceOp>();
  // Success with no results would mean that the op changed in place.
  if (!pack || getElements().empty() ||
      !llvm::equal(pack.getElements().getTypes(), getResultTypes()))
    return failure();
  llvm::append_range(results, pack.getElements());
  return success();
}

//===----------------------------------------------------------------------===//
// LiteralOp
//===----------------------------------------------------------------------===//

void LiteralOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  nameResults(*this, setName);
}

LogicalResult LiteralOp::verify() {
  return verifyExpr(*this, "expr", getExpr(), getInputs().size());
}

//===----------------------------------------------------------------------===//
// DelOp
//===----------------------------------------------------------------------===//

LogicalResult DelOp::verify() {
  if (getValues().empty())
    return emitOpError("must delete at least one value");
  return success();
}
