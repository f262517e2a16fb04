//===- Import.cpp - Builds IR from the syntax tree of a trace -------------===//

#include "Dialect/Trace/IR/Expressions.h"
#include "Dialect/Trace/IR/Locations.h"
#include "Dialect/Trace/IR/PythonTypes.h"
#include "Dialect/Trace/IR/Variables.h"
#include "Support/TextFile.h"
#include "Target/Thunder/Comments.h"
#include "Target/Thunder/Link.h"
#include "Target/Thunder/Parser.h"
#include "Target/Thunder/Pasted.h"
#include "Target/Thunder/ResultTypes.h"
#include "Target/Thunder/Scope.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Verifier.h"
#include "sonde/Dialect/Trace/IR/TraceOps.h"
#include "sonde/Target/Thunder/Thunder.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::thunder;
using namespace sonde::trace;

namespace {
/// A variable whose value is about to be created.
struct Target {
  const Declaration *declaration;
  StatedType stated;

  bool isKnown() const { return !isa<AnyType>(stated.type) || stated.text; }
};

class Importer {
public:
  explicit Importer(const Source &source)
      : source(source), context(source.getContext()), builder(context),
        types(source) {}

  FailureOr<OwningOpRef<func::FuncOp>> importTrace(const Trace &trace);

private:
  LogicalResult importStatements(ArrayRef<Statement> statements, Scope &scope);
  LogicalResult importStatement(const Statement &statement, Scope &scope);
  LogicalResult importAssignment(const Statement &statement, Scope &scope);
  LogicalResult importSymbol(const Statement &statement, CallAttr call,
                             ValueRange operands, Scope &scope);
  LogicalResult importDecomposition(const Statement &statement, Block &block,
                                    MutableArrayRef<Target> targets,
                                    const Scope &scope);
  LogicalResult importUnpack(const Statement &statement, Scope &scope);
  LogicalResult importDel(const Statement &statement, Scope &scope);
  LogicalResult importReturn(const Statement &statement, Scope &scope);
  LogicalResult importProbe(const Statement &statement, Scope &scope);

  /// Creates the ops that compute `expr` as one value.
  Value materialize(Location loc, BoundExpr expr);

  FailureOr<Target> getTarget(const Declaration &declaration);
  VariableAttr getVariableAttr(const Target &target);
  Attribute getTargetsAttr(const Expr &pattern,
                           ArrayRef<Declaration> &declarations,
                           ArrayRef<Target> &targets);
  Location getLoc(const Statement &statement);
  StringAttr getHeader(const Statement &statement) {
    return statement.header ? builder.getStringAttr(*statement.header)
                            : nullptr;
  }

  const Source &source;
  MLIRContext *context;
  OpBuilder builder;
  TypeTextParser types;
  /// The source line and the results of the call that is being decomposed.
  std::optional<SourceLine> enclosingSource;
  const llvm::StringMap<StatedType> *enclosingTargets = nullptr;
};
} // namespace

Location Importer::getLoc(const Statement &statement) {
  Location inTrace = source.getStoredLoc(statement.position);
  std::optional<SourceLine> line =
      statement.source ? statement.source : enclosingSource;
  if (!line)
    return inTrace;
  // Thunder gives no column. Pointing at the start of the code lets
  // diagnostics show the line.
  size_t column = line->text.size() - line->text.ltrim().size() + 1;
  return StatementLoc{
      FileLineColLoc::get(context, line->path, line->line, column),
      builder.getStringAttr(line->text), inTrace}
      .get();
}

FailureOr<Target> Importer::getTarget(const Declaration &declaration) {
  StringRef text = declaration.typeText;
  if (declaration.isPlaceholder) {
    bool isNone = text.empty() || text == "None";
    return Target{&declaration,
                  {PyNoneType::get(context),
                   isNone ? nullptr : builder.getStringAttr(text)}};
  }
  if (text.empty()) {
    if (enclosingTargets && enclosingTargets->contains(declaration.name))
      return Target{&declaration, enclosingTargets->at(declaration.name)};
    return Target{&declaration, {AnyType::get(context), nullptr}};
  }
  FailureOr<StatedType> stated = types.parse(text);
  if (failed(stated))
    return failure();
  return Target{&declaration, *stated};
}

VariableAttr Importer::getVariableAttr(const Target &target) {
  return VariableAttr::get(context,
                           builder.getStringAttr(target.declaration->name),
                           target.stated.text, target.declaration->notation);
}

Attribute Importer::getTargetsAttr(const Expr &pattern,
                                   ArrayRef<Declaration> &declarations,
                                   ArrayRef<Target> &targets) {
  if (pattern.kind == Expr::Name) {
    if (declarations.consume_front().isPlaceholder)
      return getNameExpr(context, "_");
    return getVariableAttr(targets.consume_front());
  }
  ArrayAttr elements = builder.getArrayAttr(
      llvm::map_to_vector(pattern.children, [&](const Expr &element) {
        return getTargetsAttr(element, declarations, targets);
      }));
  if (pattern.kind == Expr::Tuple)
    return TupleAttr::get(context, elements);
  return elements;
}

Value Importer::materialize(Location loc, BoundExpr expr) {
  if (Value value = expr.getValue())
    return value;
  if (getSequenceElements(expr.expr)) {
    auto elements =
        llvm::map_to_vector(expr.getElements(), [&](BoundExpr element) {
          return materialize(loc, element);
        });
    SequenceKindAttr kind;
    if (isa<ArrayAttr>(expr.expr))
      kind = SequenceKindAttr::get(context, SequenceKind::List);
    return PackSequenceOp::create(builder, loc, CollectionType::get(context),
                                  elements, kind, /*variable=*/nullptr);
  }
  Type type = AnyType::get(context);
  if (isa<IntegerAttr, FloatAttr>(expr.expr))
    type = cast<TypedAttr>(expr.expr).getType();
  else if (isNameExpr(expr.expr, "None"))
    type = PyNoneType::get(context);
  return LiteralOp::create(builder, loc, type, expr.operands, expr.expr,
                           /*variable=*/nullptr);
}

LogicalResult Importer::importDecomposition(const Statement &statement,
                                            Block &block,
                                            MutableArrayRef<Target> targets,
                                            const Scope &scope) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(&block);
  llvm::SaveAndRestore line(
      enclosingSource, statement.source ? statement.source : enclosingSource);
  llvm::StringMap<StatedType> stated;
  for (const Target &target : targets)
    stated.try_emplace(target.declaration->name, target.stated);
  llvm::SaveAndRestore outer(enclosingTargets, &std::as_const(stated));
  // Only a fusion assigns to a list. Its comments are the code that runs.
  Scope nested =
      scope.nest(/*allowsStaleNames=*/statement.target.kind != Expr::List);
  if (failed(importStatements(statement.decomposition, nested)))
    return failure();

  SmallVector<Value> yielded;
  VariableCache variables;
  for (Target &target : targets) {
    Value value = nested.lookup(target.declaration->name);
    if (!value || !typesAgree(value.getType(), target.stated.type))
      continue;
    yielded.push_back(value);
    if (!target.isKnown())
      target.stated = {value.getType(), variables.get(value).getTypeText()};
  }
  if (yielded.size() != targets.size())
    yielded.clear();
  YieldOp::create(builder, getLoc(statement), yielded);
  return success();
}

LogicalResult Importer::importSymbol(const Statement &statement, CallAttr call,
                                     ValueRange operands, Scope &scope) {
  SmallVector<Target> targets;
  for (const Declaration &declaration : statement.declarations) {
    if (declaration.isPlaceholder)
      continue;
    FailureOr<Target> target = getTarget(declaration);
    if (failed(target))
      return failure();
    targets.push_back(*target);
  }

  Region decomposition;
  if (!statement.decomposition.empty() &&
      failed(importDecomposition(statement, decomposition.emplaceBlock(),
                                 targets, scope)))
    return failure();

  if (statement.target.isSequence()) {
    SmallVector<Type> inferred = inferResultTypes(
        dropModule(call.getCallee()), {call.getArguments(), operands},
        statement.declarations.size());
    for (Target &target : targets)
      if (!inferred.empty() && !target.isKnown())
        target.stated.type =
            inferred[target.declaration - statement.declarations.data()];
  }

  Attribute targetsAttr;
  ArrayRef<Declaration> declarationsLeft = statement.declarations;
  ArrayRef<Target> targetsLeft = targets;
  if (!statement.declarations.empty())
    targetsAttr =
        getTargetsAttr(statement.target, declarationsLeft, targetsLeft);

  auto symbol = SymbolOp::create(
      builder, getLoc(statement),
      llvm::map_to_vector(targets, [](Target &t) { return t.stated.type; }),
      call.getCallee(), operands,
      getExprsOrNull(context, call.getArguments().getValue()), targetsAttr,
      getHeader(statement));
  symbol.getDecomposition().takeBody(decomposition);
  for (auto [target, result] : llvm::zip_equal(targets, symbol.getResults()))
    scope.bind(target.declaration->name, result);
  return success();
}

LogicalResult Importer::importAssignment(const Statement &statement,
                                         Scope &scope) {
  SmallVector<Value> operands;
  // `o[k] = v` and `o.k = v` are calls of the object, the key and the value.
  FailureOr<Attribute> place = Attribute();
  if (statement.target.kind == Expr::Member ||
      statement.target.kind == Expr::Subscript)
    place = scope.resolve(statement.target, operands);
  if (failed(place))
    return failure();
  FailureOr<Attribute> value = scope.resolve(statement.value, operands);
  if (failed(value))
    return failure();

  auto call = dyn_cast<CallAttr>(*value);
  if (*place) {
    auto read = dyn_cast<CallAttr>(*place);
    if (!read)
      return source.emitError(statement.position)
             << "expected a member of a variable to assign to";
    StringRef callee = read.getCallee() == python::kGetItem ? python::kSetItem
                                                            : python::kSetAttr;
    ArrayAttr key = read.getArguments();
    call = CallAttr::get(context, builder.getStringAttr(callee),
                         builder.getArrayAttr({key[0], key[1], *value}));
  }
  if (call)
    return importSymbol(statement, call, operands, scope);

  if (statement.target.kind != Expr::Name || !statement.decomposition.empty())
    return source.emitError(statement.value.position) << "expected a call";
  FailureOr<Target> target = getTarget(statement.declarations[0]);
  if (failed(target))
    return failure();
  Location loc = getLoc(statement);
  if (statement.header)
    CommentOp::create(builder, loc, *statement.header);

  Value result = isa<ValueAttr>(*value)
                     ? LiteralOp::create(builder, loc, operands[0].getType(),
                                         operands, *value, nullptr)
                     : materialize(loc, {*value, operands});
  if (auto pack = result.getDefiningOp<PackSequenceOp>()) {
    pack.setVariableAttr(getVariableAttr(*target));
  } else {
    result.getDefiningOp<LiteralOp>().setVariableAttr(getVariableAttr(*target));
    if (target->isKnown())
      result.setType(target->stated.type);
  }
  scope.bind(target->declaration->name, result);
  return success();
}

LogicalResult Importer::importUnpack(const Statement &statement, Scope &scope) {
  FailureOr<Value> sequence = scope.resolveVariable(statement.value);
  if (failed(sequence))
    return failure();
  if (!isa<CollectionType, AnyType>(sequence->getType()))
    return source.emitError(statement.value.position)
           << "cannot unpack '" << statement.value.text << "', which is "
           << describeValue(*sequence);

  SmallVector<Type> elementTypes;
  SmallVector<Attribute> variables;
  for (const Declaration &declaration : statement.declarations) {
    FailureOr<Target> target = getTarget(declaration);
    if (failed(target))
      return failure();
    elementTypes.push_back(target->stated.type);
    variables.push_back(getVariableAttr(*target));
  }
  SequenceKindAttr kind;
  if (statement.sequenceKind)
    kind = SequenceKindAttr::get(context, *statement.sequenceKind);

  auto unpack = UnpackSequenceOp::create(
      builder, getLoc(statement), elementTypes, *sequence, kind,
      variables.empty() ? nullptr : builder.getArrayAttr(variables),
      /*element_types=*/nullptr);
  for (auto [declaration, element] :
       llvm::zip_equal(statement.declarations, unpack.getElements()))
    if (!declaration.isPlaceholder)
      scope.bind(declaration.name, element);
  return success();
}

LogicalResult Importer::importDel(const Statement &statement, Scope &scope) {
  SmallVector<Value> values;
  for (const Expr &name : statement.value.children) {
    FailureOr<Value> value = scope.resolveVariable(name);
    if (failed(value))
      return failure();
    values.push_back(*value);
    scope.unbind(name.text);
  }
  DelOp::create(builder, getLoc(statement), values);
  return success();
}

LogicalResult Importer::importReturn(const Statement &statement, Scope &scope) {
  SmallVector<Value> operands;
  FailureOr<ArrayAttr> exprs =
      scope.resolveAll(statement.value.children, operands);
  if (failed(exprs))
    return failure();
  if (scope.isNested())
    return importSymbol(
        statement,
        CallAttr::get(context, builder.getStringAttr(python::kReturn), *exprs),
        operands, scope);

  auto function = cast<func::FuncOp>(builder.getBlock()->getParentOp());
  BoundExpr returned{*exprs, operands};
  if (exprs->size() == 1 && isa<TupleAttr>((*exprs)[0]))
    returned.expr = (*exprs)[0];
  else
    context->getLoadedDialect<TraceDialect>()
        ->getBareReturnAttrHelper()
        .setAttr(function, builder.getUnitAttr());

  Location loc = getLoc(statement);
  auto results =
      llvm::map_to_vector(returned.getElements(), [&](BoundExpr result) {
        return materialize(loc, result);
      });
  func::ReturnOp::create(builder, loc, results);
  function.setType(builder.getFunctionType(function.getArgumentTypes(),
                                           ValueRange(results).getTypes()));
  return success();
}

LogicalResult Importer::importProbe(const Statement &statement, Scope &scope) {
  StringRef name = statement.value.children[0].text;
  ArrayRef<Expr> arguments = ArrayRef(statement.value.children).drop_front();
  StringRef target = name;
  Phase phase = target.consume_front("debug_pre_") ? Phase::Pre : Phase::Post;
  ArrayRef<Expr> result;
  if (phase == Phase::Post) {
    target.consume_front("debug_post_");
    if (arguments.empty())
      return source.emitError(statement.position)
             << "expected the op's result as the first argument of '" << name
             << "'";
    if (!arguments.front().isName("None"))
      result = arguments.take_front();
    arguments = arguments.drop_front();
  }

  SmallVector<Value> outputs, inputs;
  FailureOr<ArrayAttr> outputExprs = scope.resolveAll(result, outputs);
  FailureOr<ArrayAttr> inputExprs = scope.resolveAll(arguments, inputs);
  if (failed(outputExprs) || failed(inputExprs))
    return failure();
  DebugOp::create(builder, getLoc(statement), phase, ProbeName(context, name),
                  builder.getStringAttr(target.rtrim("0123456789")), outputs,
                  inputs, getExprsOrNull(context, outputExprs->getValue()),
                  getExprsOrNull(context, inputExprs->getValue()))
      .setHeaderAttr(getHeader(statement));
  return success();
}

/// Gives a probe the callee and the source line of the call beside it.
static void adoptTarget(DebugOp probe) {
  Operation *neighbor = probe;
  do {
    neighbor = probe.getPhase() == Phase::Pre ? neighbor->getNextNode()
                                              : neighbor->getPrevNode();
  } while (isa_and_nonnull<DebugOp, CommentOp>(neighbor));
  auto symbol = dyn_cast_or_null<SymbolOp>(neighbor);
  if (!symbol)
    return;
  probe.setTargetAttr(symbol.getCalleeAttr());
  std::optional<StatementLoc> loc = StatementLoc::lookup(symbol.getLoc());
  if (loc && !StatementLoc::lookup(probe.getLoc())) {
    loc->inTrace = probe.getLoc();
    probe->setLoc(loc->get());
  }
}

LogicalResult Importer::importStatement(const Statement &statement,
                                        Scope &scope) {
  switch (statement.kind) {
  case Statement::Assign:
  case Statement::Evaluate:
    return importAssignment(statement, scope);
  case Statement::Probe:
    return importProbe(statement, scope);
  case Statement::Unpack:
    return importUnpack(statement, scope);
  case Statement::Del:
    return importDel(statement, scope);
  case Statement::Return:
    return importReturn(statement, scope);
  case Statement::Comment:
    CommentOp::create(builder, getLoc(statement), statement.text);
    return success();
  }
  llvm_unreachable("unknown kind of statement");
}

LogicalResult Importer::importStatements(ArrayRef<Statement> statements,
                                         Scope &scope) {
  for (const Statement &statement : statements)
    if (failed(importStatement(statement, scope)))
      return failure();
  for (auto probe : builder.getBlock()->getOps<DebugOp>())
    adoptTarget(probe);
  return success();
}

FailureOr<OwningOpRef<func::FuncOp>> Importer::importTrace(const Trace &trace) {
  SmallVector<Type> argumentTypes;
  SmallVector<DictionaryAttr> argumentAttrs;
  for (const Parameter &parameter : trace.parameters) {
    FailureOr<Target> target = getTarget(parameter.declaration);
    if (failed(target))
      return failure();
    NamedAttrList attrs;
    attrs.set(TraceDialect::kVariableAttrName, getVariableAttr(*target));
    if (parameter.text != parameter.declaration.name)
      attrs.set(TraceDialect::kParameterAttrName,
                builder.getStringAttr(parameter.text));
    argumentTypes.push_back(target->stated.type);
    argumentAttrs.push_back(attrs.getDictionary(context));
  }

  OwningOpRef<func::FuncOp> function = func::FuncOp::create(
      source.getStoredLoc(trace.position), trace.name,
      builder.getFunctionType(argumentTypes, {}), {}, argumentAttrs);
  auto *dialect = context->getLoadedDialect<TraceDialect>();
  if (!trace.preamble.empty())
    dialect->getPreambleAttrHelper().setAttr(
        *function, builder.getStringAttr(trace.preamble));
  if (trace.hasTallUnpacks)
    dialect->getTallUnpacksAttrHelper().setAttr(*function,
                                                builder.getUnitAttr());

  Scope scope(source, types);
  builder.setInsertionPointToEnd(function->addEntryBlock());
  for (auto [parameter, argument] :
       llvm::zip_equal(trace.parameters, function->getArguments())) {
    argument.setLoc(source.getStoredLoc(parameter.declaration.position));
    scope.bind(parameter.declaration.name, argument);
  }
  if (failed(importStatements(trace.body, scope)))
    return failure();
  return function;
}

OwningOpRef<ModuleOp> sonde::importThunder(llvm::MemoryBufferRef text,
                                           MLIRContext *context) {
  context->loadDialect<func::FuncDialect, TraceDialect>();
  if (failed(decodeText(text, context)))
    return nullptr;
  Source source(text, context);
  PasteExplainer explainer({source.getText(), text.getBufferIdentifier()},
                           context);
  FailureOr<std::vector<Trace>> traces = parseTraces(source);
  if (failed(traces))
    return nullptr;

  OwningOpRef<ModuleOp> module =
      ModuleOp::create(source.getStoredLoc(source.getText().begin()));
  SymbolTable symbols(*module);
  Importer importer(source);
  for (Trace &trace : *traces) {
    if (failed(interpretComments(source, trace)))
      return nullptr;
    FailureOr<OwningOpRef<func::FuncOp>> imported = importer.importTrace(trace);
    if (failed(imported))
      return nullptr;
    func::FuncOp function = imported->release();
    StringAttr name = function.getSymNameAttr();
    if (symbols.insert(function) != name)
      context->getLoadedDialect<TraceDialect>()->getDefNameAttrHelper().setAttr(
          function, name);
  }
  linkBackwardTraces(*module);
  if (failed(verify(*module)))
    return nullptr;
  return module;
}
