//===- TraceToLinalg.cpp - Lowers traces to upstream dialects -------------===//

#include "Dialect/Trace/IR/PythonTypes.h"
#include "Dialect/Trace/IR/Statements.h"
#include "Dialect/Trace/IR/TrainingStep.h"
#include "Dialect/Trace/IR/Variables.h"
#include "Reference/TraceToLinalg/Evaluator.h"
#include "Support/Signature.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/Iterators.h"
#include "sonde/Conversion/Passes.h"

namespace sonde {
#define GEN_PASS_DEF_CONVERTTRACETOLINALGPASS
#include "sonde/Conversion/Passes.h.inc"
} // namespace sonde

using namespace mlir;
using namespace sonde;
using namespace sonde::trace_to_linalg;
using namespace sonde::trace;

namespace {
/// Lowers a trace, and with it its backward, to one function of tensors and
/// numbers.
class TraceLowering {
public:
  TraceLowering(Evaluator &evaluator, func::FuncOp function)
      : evaluator(evaluator), builder(evaluator.builder), function(function),
        body(function.front()), numOldArguments(body.getNumArguments()) {}

  /// `backward` may be null.
  void run(func::FuncOp backward);

private:
  struct Input {
    std::string name, role;
    /// Null for a number.
    Alias *alias;
  };

  Object addInput(Value value, StringRef role, unsigned &next,
                  const Object &known);
  void bindInput(Value parameter, const Object &known = {});
  void addOutputs(StringRef role, const Object &object, unsigned &next);
  void addOutputs(StringRef role, const Object &object) {
    unsigned next = 0;
    addOutputs(role, object, next);
  }
  void addOutput(const Twine &name, Value value);
  Object lowerStatements(Block &block);
  void replaceSignature();

  Evaluator &evaluator;
  TensorBuilder &builder;
  func::FuncOp function;
  Block &body;
  unsigned numOldArguments;
  SmallVector<Input> inputs;
  SmallVector<Value> outputs;
  SmallVector<DictionaryAttr> outputAttrs;
};
} // namespace

/// Thunder gives the indices of a max pool the type of its input.
static bool holdsPoolIndices(Value value) {
  return llvm::any_of(value.getUses(), [](OpOperand &use) {
    auto symbol = dyn_cast<SymbolOp>(use.getOwner());
    return symbol && symbol.getCallee().ends_with("_with_indices_backward") &&
           use.getOperandNumber() + 1 == symbol.getNumOperands();
  });
}

/// Adds an argument for each tensor or number in `value`. The elements of a
/// collection are numbered in `role`. `known` is what the forward says of it.
Object TraceLowering::addInput(Value value, StringRef role, unsigned &next,
                               const Object &known) {
  MLIRContext *context = value.getContext();
  if (UnpackSequenceOp unpack = findUnpack(value)) {
    std::vector<Object> elements;
    for (auto [index, element] : llvm::enumerate(unpack.getResults()))
      elements.push_back(addInput(
          element, role, next,
          index < known.elements.size() ? known.elements[index] : Object()));
    return Object::getSequence(context, std::move(elements));
  }
  Type type = value.getType();
  if (isa<AnyType>(type) && known.value)
    type = known.value.getType();
  if (isa<CollectionType, TupleType>(type))
    return Object::getSequence(context, {});

  std::string place = role.empty() ? "" : (role + "_" + Twine(next++)).str();
  VariableAttr variable = getVariable(value);
  std::string name = variable ? variable.getName().str() : place;
  if (name.empty())
    name = "arg" + std::to_string(inputs.size());
  if (isa<PyNoneType>(type))
    return Object::getNone(context);
  if (isa<AnyType>(type)) {
    if (!isRead(value))
      return Object::getNone(context);
    emitError(value.getLoc())
        << "cannot lower the input '" << name
        << "': the trace does not say that it is a tensor or a number; "
           "'sonde run' can take its type from a file given with --input";
    ++evaluator.numErrors;
    return {};
  }

  if (auto tensor = dyn_cast<RankedTensorType>(type);
      tensor && holdsPoolIndices(value))
    type = tensor.clone(builder.getI64Type());
  BlockArgument argument = body.addArgument(type, value.getLoc());
  Object object = evaluator.lookup(argument);
  inputs.push_back({name, place, object.alias});
  return object;
}

void TraceLowering::bindInput(Value parameter, const Object &known) {
  VariableAttr variable = getVariable(parameter);
  StringRef role =
      variable && findUnpack(parameter) ? variable.getName().getValue() : "";
  if (role == "cotangents" || known)
    role = kCotangentRole;
  else if (role == "saved_for_backward")
    role = kSavedRole;
  unsigned next = 0;
  evaluator.bind(parameter, addInput(parameter, role, next, known));
}

void TraceLowering::addOutput(const Twine &name, Value value) {
  outputs.push_back(value);
  outputAttrs.push_back(builder.getDictionaryAttr(
      builder.getNamedAttr(kNameAttrName, builder.getStringAttr(name))));
}

/// What is neither a tensor nor a number leaves a gap in the numbers.
void TraceLowering::addOutputs(StringRef role, const Object &object,
                               unsigned &next) {
  bool isDict = isa_and_nonnull<DictAttr>(object.expr);
  if (object.isSequence() || isDict) {
    for (auto [index, element] : llvm::enumerate(object.elements))
      if (!isDict || index % 2 == 1)
        addOutputs(role, element, next);
    return;
  }
  if (Value value = object.isNumber() ? object.getNumber(builder).getValue()
                                      : object.value)
    addOutput(role + "_" + Twine(next), value);
  ++next;
}

/// Returns the user's outputs among what a trace returns.
static Object getUserOutputs(const Object &returned) {
  if (returned.elements.empty() ||
      !isa_and_nonnull<DictAttr>(returned.elements[0].expr))
    return returned;
  ArrayRef<Object> items = returned.elements[0].elements;
  for (StringRef wanted : {"flat_output", "output"})
    for (size_t index = 0; index + 1 < items.size(); index += 2)
      if (auto key = dyn_cast_or_null<StringAttr>(items[index].expr);
          key && key == wanted)
        return items[index + 1];
  return returned;
}

/// Returns what the block returns.
Object TraceLowering::lowerStatements(Block &block) {
  Operation *end = body.getTerminator();
  for (Operation &op : llvm::make_early_inc_range(block.without_terminator())) {
    if (&block != &body)
      op.moveBefore(end);
    evaluator.lower(&op);
  }
  builder.setInsertionPoint(end);
  builder.setLoc(end->getLoc());
  std::vector<Object> returned;
  for (Value operand : block.getTerminator()->getOperands())
    returned.push_back(evaluator.lookup(operand));
  return Object::getSequence(builder.getContext(), std::move(returned));
}

void TraceLowering::replaceSignature() {
  body.eraseArguments(0, numOldArguments);
  function.setType(builder.getFunctionType(body.getArgumentTypes(),
                                           ValueRange(outputs).getTypes()));
  function.setAllArgAttrs(llvm::map_to_vector(inputs, [&](Input &input) {
    NamedAttrList attrs;
    attrs.set(kNameAttrName, builder.getStringAttr(input.name));
    if (!input.role.empty())
      attrs.set(kRoleAttrName, builder.getStringAttr(input.role));
    return attrs.getDictionary(builder.getContext());
  }));
  function.setAllResultAttrs(outputAttrs);
  for (NamedAttribute attr : llvm::to_vector(function->getDiscardableAttrs()))
    if (isa_and_nonnull<TraceDialect>(attr.getNameDialect()) &&
        attr.getName() != TraceDialect::kAllowSyncAttrName)
      function->removeDiscardableAttr(attr.getName());
}

void TraceLowering::run(func::FuncOp backward) {
  bool savesForBackward = ForwardResults::get(function).has_value();
  for (unsigned index = 0; index < numOldArguments; ++index)
    bindInput(body.getArgument(index));
  Object returned = lowerStatements(body);
  Object saved;
  if (savesForBackward) {
    saved = returned.elements.back();
    returned.elements.pop_back();
  }
  Object results = getUserOutputs(returned);
  addOutputs("result", results);

  if (backward) {
    evaluator.bind(backward.getArgument(0), saved);
    bindInput(backward.getArgument(1), results);
    addOutputs("grad", lowerStatements(backward.front()));
    backward.front().getTerminator()->setOperands({});
  } else if (saved) {
    addOutputs(kSavedRole, saved);
  }
  for (const Input &input : inputs)
    if (input.alias && input.alias->version > 0)
      addOutput(kUpdatedPrefix + input.name, input.alias->value);

  if (evaluator.numErrors > 0)
    return;
  body.getTerminator()->setOperands(outputs);
  evaluator.eraseStatements();
  replaceSignature();
}

/// Returns true if the function is in Python's terms, and not just holds
/// statements.
static bool hasPythonSignature(func::FuncOp function) {
  auto isPython = [](Type type) {
    return isa<TraceDialect>(type.getDialect()) || isa<TupleType>(type);
  };
  return !function.isExternal() && function.getBody().hasOneBlock() &&
         isa<func::ReturnOp>(function.front().back()) &&
         (llvm::any_of(function.getArgumentTypes(), isPython) ||
          llvm::any_of(function.getResultTypes(), isPython) ||
          llvm::any_of(function.getArguments(), getVariable) ||
          !function.getOps<SymbolOp>().empty());
}

/// Sizes leave many constants behind, and traces many unused results.
static void eraseDeadOps(Operation *root) {
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (op != root && isOpTriviallyDead(op))
      op->erase();
  });
}

static void dropDevices(ModuleOp module) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([](RankedTensorType type) {
    return DeviceAttr::lookup(type) ? type.dropEncoding() : type;
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

namespace {
struct ConvertTraceToLinalgPass
    : sonde::impl::ConvertTraceToLinalgPassBase<ConvertTraceToLinalgPass> {
  using Base::Base;

  void runOnOperation() override;
};
} // namespace

void ConvertTraceToLinalgPass::runOnOperation() {
  dropDevices(getOperation());
  SmallVector<func::FuncOp> functions;
  getOperation().walk([&](func::FuncOp op) { functions.push_back(op); });

  SymbolTableCollection symbols;
  DenseMap<Operation *, func::FuncOp> backwards;
  TraceDialect::ForwardAttrHelper forwardAttr(&getContext());
  llvm::erase_if(functions, [&](func::FuncOp function) {
    FlatSymbolRefAttr name = forwardAttr.getAttr(function);
    auto forward =
        name ? symbols.lookupNearestSymbolFrom<func::FuncOp>(function, name)
             : nullptr;
    return forward && ForwardResults::get(forward) &&
           hasPythonSignature(function) && function.getNumArguments() == 2 &&
           backwards.try_emplace(forward, function).second;
  });

  Lowerings lowerings;
  RandomStreams random{seed};
  unsigned numErrors = 0;
  for (func::FuncOp function : functions) {
    Evaluator evaluator(&getContext(), lowerings, random);
    evaluator.builder.denseLimit = denseLimit;
    evaluator.builder.avoidsLoops = avoidLoops;
    if (hasPythonSignature(function)) {
      TraceLowering(evaluator, function).run(backwards.lookup(function));
    } else if (sonde::trace::holdsStatements(function)) {
      evaluator.lower(function);
      if (evaluator.numErrors == 0)
        evaluator.eraseStatements();
    } else {
      continue;
    }
    if (evaluator.numErrors == 0)
      eraseDeadOps(function);
    numErrors += evaluator.numErrors;
  }
  if (numErrors > 1)
    emitError(UnknownLoc::get(&getContext()))
        << numErrors << " ops and inputs cannot be lowered";
  if (numErrors > 0)
    return signalPassFailure();
  for (auto [forward, backward] : backwards)
    backward.erase();
}
