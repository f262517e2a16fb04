//===- Evaluator.cpp - Lowers the statements of a trace in order ----------===//

#include "Reference/TraceToLinalg/Evaluator.h"
#include "Dialect/Trace/IR/Expressions.h"
#include "Dialect/Trace/IR/Locations.h"
#include "Dialect/Trace/IR/PythonTypes.h"
#include "Reference/TraceToLinalg/Decompositions.h"
#include "Reference/TraceToLinalg/Retyping.h"
#include "Support/Signature.h"
#include "Support/Walks.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace sonde::trace_to_linalg;
using namespace sonde::trace;

static bool isStatement(Operation *op) {
  return isa_and_nonnull<TraceDialect>(op->getDialect());
}

/// Returns false if a part of `object` could not be lowered.
static bool isWhole(const Object &object) {
  return object && llvm::all_of(object.elements, isWhole);
}

void Evaluator::report(Operation *op, const Twine &reason) {
  auto getTraceLoc = [](Operation *op) {
    std::optional<StatementLoc> statement = StatementLoc::lookup(op->getLoc());
    return statement ? statement->inTrace : op->getLoc();
  };
  auto symbol = dyn_cast<SymbolOp>(op);
  InFlightDiagnostic diag =
      emitError(getTraceLoc(op))
      << "cannot lower '"
      << (symbol ? symbol.getCallee() : op->getName().getStringRef())
      << "': " << reason;
  Operation *outermost = op;
  while (auto parent = dyn_cast<SymbolOp>(outermost->getParentOp()))
    outermost = parent;
  if (outermost != op)
    diag.attachNote(getTraceLoc(outermost))
        << "in the decomposition of '" << cast<SymbolOp>(outermost).getCallee()
        << "'";
  if (auto statement = StatementLoc::lookup(outermost->getLoc()))
    diag.attachNote(statement->source) << "traced from here";
  for (Value result : op->getResults())
    objects[result] = {};
  ++numErrors;
}

void Evaluator::bind(Value value, Object object) {
  if (object.isTensor() && !object.alias)
    object.alias = storage.addTensor(object.value);
  objects[value] = std::move(object);
}

void Evaluator::refresh(Object &object) {
  if (object.alias)
    object.value = storage.read(object.alias);
  for (Object &element : object.elements)
    refresh(element);
}

Object Evaluator::lookup(Value value) {
  if (!objects.contains(value))
    bind(value, value);
  Object object = objects[value];
  refresh(object);
  return object;
}

Object Evaluator::evaluate(Attribute expr, ValueRange &operands) {
  if (isa<ValueAttr>(expr)) {
    Value operand = operands.front();
    operands = operands.drop_front();
    return lookup(operand);
  }
  Object object;
  object.expr = expr;
  ArrayAttr parts = getSequenceElements(expr);
  if (auto dict = dyn_cast<DictAttr>(expr))
    parts = dict.getItems();
  else if (auto call = dyn_cast<CallAttr>(expr))
    parts = call.getArguments();
  else if (auto keyword = dyn_cast<KeywordAttr>(expr))
    object.elements.push_back(evaluate(keyword.getValue(), operands));
  if (parts)
    for (Attribute part : parts)
      object.elements.push_back(evaluate(part, operands));
  return object;
}

/// Gives a number the type that the trace states, and checks a tensor's.
Object Evaluator::conform(Object object, Type type, bool checksDType) {
  if (object.isNumber() && isa<IntegerType, FloatType, ComplexType>(type))
    return object.getNumber(builder).to(type);
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor || !object)
    return object;
  // Thunder gives the indices of a max pool the type of its input.
  if (object.isTensor() &&
      (!checksDType || getDType(object.value).isInteger(64)))
    tensor = tensor.clone(getDType(object.value));
  if (!object.isTensor() || !typesAgree(object.value.getType(), tensor))
    builder.fail(
        "the trace says that it gives " + describeType(type) +
        ", but it gives " +
        (object.value ? describeType(object.value.getType()) : "no tensor"));
  return object;
}

void Evaluator::bindResults(SymbolOp op, Attribute targets, Object object,
                            unsigned &next, bool checksDTypes) {
  if (isa<ValueAttr>(targets)) {
    Value result = op.getResult(next++);
    return bind(result,
                conform(std::move(object), result.getType(), checksDTypes));
  }
  ArrayAttr parts = getSequenceElements(targets);
  if (!parts)
    return;
  if (!object.isSequence() || object.elements.size() != parts.size())
    return builder.fail("it does not give " + Twine(parts.size()) + " results");
  for (auto [part, element] : llvm::zip_equal(parts, object.elements))
    bindResults(op, part, element, next, checksDTypes);
}

void Evaluator::finishCall(SymbolOp op, const Object &result,
                           bool checksDTypes) {
  unsigned next = 0;
  if (Attribute targets = getResultExpr(op, "_");
      targets && !builder.hasFailed())
    bindResults(op, targets, result, next, checksDTypes);
  if (builder.hasFailed())
    report(op, builder.takeFailure());
}

void Evaluator::lowerDecomposition(SymbolOp op) {
  Block &body = op.getDecomposition().front();
  for (Operation &child : body.without_terminator())
    lowerStatement(&child);
  for (OpResult result : op->getResults()) {
    Value value = findInDecomposition(result, variables);
    if (value)
      bind(result, lookup(value));
    else if (llvm::all_of(result.getUsers(), llvm::IsaPred<DelOp, DebugOp>))
      bind(result, Object::getNone(op.getContext()));
    else
      return report(op, "its decomposition does not give its result");
  }
}

/// Thunder writes `repeat` as a view, and `floor` of integers as the input.
void Evaluator::separateFromOperands(SymbolOp op) {
  SmallPtrSet<Alias *, 4> bases;
  for (Value input : op.getInputs())
    if (Alias *alias = lookup(input).alias)
      bases.insert(alias->base);
  for (OpResult result : op->getResults()) {
    Alias *alias = lookup(result).alias;
    if (alias && bases.contains(alias->base) &&
        findMakingPrim(result, variables) != "copy_")
      bind(result, storage.addTensor(storage.read(alias), alias));
  }
}

bool Evaluator::isKnown(SymbolOp op) const {
  return !op.getDecomposition().empty() || op.getNumResults() == 0 ||
         lowerings.lookup(op.getCallee()) ||
         lowerings.hasCorrection(op.getCallee());
}

/// The probes inside see what the trace says, and nothing else does.
void Evaluator::lowerForProbes(SymbolOp op) {
  if (!containsOp(op, llvm::IsaPred<DebugOp>))
    return;
  if (containsOp(op, [&](Operation *nested) {
        return isa<SymbolOp>(nested) && !isKnown(cast<SymbolOp>(nested));
      })) {
    emitWarning(op.getLoc()) << "the probes inside '" << op.getCallee()
                             << "' will record nothing, as Sonde does not know "
                                "all of its decomposition";
    return;
  }
  int64_t stream = random.next;
  SmallVector<std::pair<Alias *, Value>> bases;
  for (Value input : op.getInputs())
    if (Alias *alias = lookup(input).alias)
      bases.emplace_back(alias->base, alias->base->value);
  lowerDecomposition(op);
  for (auto [base, value] : bases)
    if (base->value != value)
      storage.write(base, value);
  random.next = stream;
}

void Evaluator::lowerSymbol(SymbolOp op) {
  ValueRange operands = op.getInputs();
  Object arguments = evaluate(
      getExprsOrValues(op.getContext(), op.getArgumentsAttr(), operands.size()),
      operands);
  bool isDecomposed = !op.getDecomposition().empty();
  const Lowering *lowering = lowerings.lookup(op.getCallee());
  // An operand's error has been reported, but this op may have its own.
  if (!isWhole(arguments)) {
    if (isDecomposed)
      return lowerDecomposition(op);
    if (!lowering && !lowerings.hasCorrection(op.getCallee()))
      return lowerUnknown(op);
    for (Value result : op.getResults())
      objects[result] = {};
    return;
  }

  auto getLowered = [&](Value value) { return lookup(value).value; };
  Retyping retyping(op, getLowered, enclosing);
  llvm::SaveAndRestore<const Retyping *> scope(enclosing, &retyping);
  SmallVector<Type> resultTypes = retyping.getResultTypes();
  Call call{builder, storage, arguments.elements, resultTypes, random};
  lowerings.checkPrecondition(op.getCallee(), call);
  if (builder.hasFailed())
    return report(op, builder.takeFailure());

  if (const Lowering *correction =
          lowerings.lookupCorrection(op.getCallee(), call)) {
    lowerForProbes(op);
    return finishCall(op, (*correction)(call), /*checksDTypes=*/false);
  }
  if (isDecomposed) {
    if (narrowsInPlace(op))
      return report(op, "its result is of a kind that the tensor cannot hold");
    lowerDecomposition(op);
    if (givesNewTensors(op.getCallee()))
      separateFromOperands(op);
  } else if (lowering) {
    finishCall(op, (*lowering)(call), /*checksDTypes=*/!retyping);
  } else {
    return lowerUnknown(op);
  }
  if (std::optional<std::string> fault = retyping.findLostType())
    report(op, *fault);
}

void Evaluator::lowerUnknown(SymbolOp op) {
  // The runner checks its inputs itself, and a return repeats the results.
  StringRef name = dropModule(op.getCallee());
  if (op.getNumResults() == 0 &&
      (name.starts_with("check_") || op.getCallee() == python::kReturn))
    return;
  report(op, "it has no decomposition, and Sonde does not know it");
}

void Evaluator::lowerUnpack(UnpackSequenceOp op) {
  Object sequence = lookup(op.getSequence());
  if (!sequence)
    sequence.elements.resize(op.getNumResults());
  else if (!sequence.isSequence() ||
           sequence.elements.size() != op.getNumResults())
    return report(op, "it is not given a sequence of " +
                          Twine(op.getNumResults()) + " elements");
  for (auto [result, element] :
       llvm::zip_equal(op.getResults(), sequence.elements))
    bind(result, conform(element, result.getType()));
  if (builder.hasFailed())
    report(op, builder.takeFailure());
}

void Evaluator::lowerProbe(DebugOp op) {
  SmallVector<Value> values;
  SmallVector<StringRef> names;
  for (Value observed : op.getValues()) {
    Object object = lookup(observed);
    if (object.isNumber())
      values.push_back(object.getNumber(builder).getValue());
    else if (object.value)
      values.push_back(object.value);
    else
      values.push_back(ub::PoisonOp::create(
          builder, isa<TraceDialect>(observed.getType().getDialect())
                       ? observed.getType()
                       : AnyType::get(op.getContext())));
    VariableAttr variable = variables.get(observed);
    names.push_back(variable ? variable.getName().getValue() : "");
  }
  auto lowered = cast<DebugOp>(builder.clone(*op));
  lowered->setOperands(values);
  SmallVector<StringRef> prims =
      llvm::map_to_vector(op.getOutputs(), [&](Value output) {
        return findMakingPrim(output, variables);
      });
  if (!llvm::all_of(prims, std::mem_fn(&StringRef::empty)))
    lowered->setAttr(kPrimsAttrName, builder.getStrArrayAttr(prims));
  if (!op.getVariables() &&
      !llvm::all_of(names, std::mem_fn(&StringRef::empty)))
    lowered.setVariablesAttr(builder.getStrArrayAttr(names));
}

void Evaluator::lowerStatement(Operation *op) {
  TypeSwitch<Operation *>(op)
      .Case([&](SymbolOp op) { lowerSymbol(op); })
      .Case([&](DebugOp op) { lowerProbe(op); })
      .Case([&](UnpackSequenceOp op) { lowerUnpack(op); })
      .Case([&](PackSequenceOp op) {
        std::vector<Object> elements;
        for (Value element : op.getElements())
          elements.push_back(lookup(element));
        bind(op, Object::getSequence(op.getContext(), std::move(elements)));
      })
      .Case([&](LiteralOp op) {
        ValueRange operands = op.getInputs();
        bind(op, conform(evaluate(op.getExpr(), operands), op.getType()));
        if (builder.hasFailed())
          report(op, builder.takeFailure());
      })
      .Case<DelOp, CommentOp>([](Operation *) {})
      .Default([&](Operation *op) {
        report(op, "a decomposition can hold only ops of the trace dialect");
      });
}

void Evaluator::lowerForeign(Operation *op) {
  for (OpOperand &operand : op->getOpOperands()) {
    Type type = operand.get().getType();
    Object object = lookup(operand.get());
    Value value = object.isNumber() && !object.value
                      ? conform(object, type).value
                      : object.value;
    if (value && value.getType() != type &&
        tensor::CastOp::areCastCompatible(value.getType(), type))
      value = tensor::CastOp::create(builder, type, value);
    if (value && value.getType() == type)
      operand.set(value);
    else if (isWhole(object))
      return report(op,
                    "it takes a Python object of type " + describeType(type));
  }
  for (Region &region : op->getRegions())
    for (Operation &child : llvm::make_early_inc_range(region.getOps()))
      lower(&child);
}

void Evaluator::lower(Operation *op) {
  builder.setInsertionPoint(op);
  // Only a whole statement has a source line, so its parts take its location.
  builder.setLoc(op->getLoc());
  if (!isStatement(op))
    return lowerForeign(op);
  lowerStatement(op);
  statements.push_back(op);
}

void Evaluator::eraseStatements() {
  for (Operation *statement : statements)
    statement->dropAllReferences();
  for (Operation *statement : statements)
    statement->erase();
}
