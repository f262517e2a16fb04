//===- Export.cpp - Prints functions as Thunder traces --------------------===//

#include "Dialect/Trace/IR/Locations.h"
#include "Dialect/Trace/IR/PythonTypes.h"
#include "Dialect/Trace/IR/Variables.h"
#include "Target/Thunder/Lexer.h"
#include "Target/Thunder/Names.h"
#include "Target/Thunder/PythonPrinter.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "sonde/Dialect/Trace/IR/TraceOps.h"
#include "sonde/Target/Thunder/Thunder.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::thunder;
using namespace sonde::trace;

/// Returns true if `op` is printed inside its users, as the parts of what a
/// trace returns are.
static bool isInline(Operation *op) {
  return isa_and_nonnull<PackSequenceOp, LiteralOp>(op) && !op->use_empty() &&
         (op->hasOneUse() || op->getNumOperands() == 0) &&
         !getVariable(op->getResult(0)) &&
         llvm::all_of(op->getUsers(),
                      llvm::IsaPred<func::ReturnOp, PackSequenceOp, LiteralOp>);
}

/// Returns `text` with nothing in it that would end a comment.
static std::string oneLine(StringRef text) {
  std::string line = text.str();
  std::replace_if(
      line.begin(), line.end(), [](char c) { return c == '\n' || c == '\r'; },
      ' ');
  return line;
}

static Notation getNotation(VariableAttr variable, Type type) {
  if (variable)
    return variable.getNotation();
  return isa<AnyType>(type) ? Notation::Unstated : Notation::Comment;
}

namespace {
class Exporter {
public:
  Exporter(func::FuncOp function, raw_ostream &os)
      : function(function), context(function.getContext()),
        dialect(context->getOrLoadDialect<TraceDialect>()), os(os),
        names(function) {}

  LogicalResult printFunction();

private:
  void printBlock(Block &block);
  LogicalResult printSymbol(SymbolOp symbol);
  LogicalResult printProbe(DebugOp probe);
  LogicalResult printUnpack(UnpackSequenceOp unpack);
  LogicalResult printDefinition(Operation *op);
  LogicalResult printDel(DelOp del);
  LogicalResult printReturn(func::ReturnOp op);

  /// Prints `<result> = <printRight()>` and the result's type.
  LogicalResult printAssignment(Value result,
                                function_ref<LogicalResult()> printRight);
  void printSourceComment(Operation *op);
  void printComment(StringRef text);
  void printTypeComment(Value value, Notation notation, StringRef type);
  LogicalResult printValue(Value value);
  LogicalResult printValues(ValueRange values, SequenceKind kind);
  LogicalResult printExpr(Attribute expr, ValueRange operands) {
    return printPython(os, {expr, operands},
                       [&](Value value) { return printValue(value); });
  }

  /// Starts a line, inside a comment if it is part of a decomposition.
  raw_ostream &startLine() {
    isFirstLine = false;
    return os.indent(2 * (depth + 1)) << (depth > 0 ? "# " : "");
  }

  func::FuncOp function;
  MLIRContext *context;
  TraceDialect *dialect;
  raw_ostream &os;
  ValueNames names;
  unsigned depth = 0;
  bool isFirstLine = true;
  bool hasError = false;
  FileLineColLoc lastSource;
};
} // namespace

void Exporter::printComment(StringRef text) {
  // Like Python's splitlines(), which Thunder uses.
  while (!text.empty()) {
    StringRef line = text.take_front(text.find_first_of("\r\n"));
    startLine() << "# " << line << '\n';
    text = text.drop_front(line.size());
    text = text.substr(text.starts_with("\r\n") ? 2 : 1);
  }
}

void Exporter::printTypeComment(Value value, Notation notation,
                                StringRef type) {
  if (notation == Notation::NameOnly)
    startLine() << "# " << names[value] << '\n';
  else if (notation != Notation::Unstated)
    startLine() << "# " << names[value] << ": \"" << oneLine(type) << "\"\n";
}

void Exporter::printSourceComment(Operation *op) {
  std::optional<StatementLoc> loc;
  if (!isa<DebugOp>(op))
    loc = StatementLoc::lookup(op->getLoc());
  FileLineColLoc source = loc ? loc->source : nullptr;
  if (std::exchange(lastSource, source) == source || !source)
    return;
  if (!isFirstLine)
    os << '\n';
  startLine() << "# " << oneLine(source.getFilename()) << ':'
              << source.getLine() << ": \t" << oneLine(loc->text) << '\n';
}

LogicalResult Exporter::printValues(ValueRange values, SequenceKind kind) {
  ArrayAttr elements = getExprsOrValues(context, nullptr, values.size());
  if (kind == SequenceKind::List)
    return printExpr(elements, values);
  return printExpr(TupleAttr::get(context, elements), values);
}

LogicalResult Exporter::printValue(Value value) {
  if (!isInline(value.getDefiningOp())) {
    os << names[value];
    return success();
  }
  if (auto literal = value.getDefiningOp<LiteralOp>())
    return printExpr(literal.getExpr(), literal.getInputs());
  auto pack = value.getDefiningOp<PackSequenceOp>();
  return printValues(pack.getElements(),
                     pack.getKind().value_or(SequenceKind::Tuple));
}

LogicalResult
Exporter::printAssignment(Value result,
                          function_ref<LogicalResult()> printRight) {
  VariableAttr variable = getVariable(result);
  Notation notation = getNotation(variable, result.getType());
  std::string type = describeVariable(variable, result.getType());
  os << names[result];
  if (notation == Notation::Annotation) {
    os << ": ";
    if (failed(printString(os, type, '"')))
      return emitError(result.getLoc(), "the text of a type is not UTF-8");
  }
  os << " = ";
  if (failed(printRight()))
    return failure();
  if (notation == Notation::Comment || notation == Notation::NameOnly)
    os << "  # " << names[result];
  if (notation == Notation::Comment)
    os << ": \"" << oneLine(type) << '"';
  return success();
}

LogicalResult Exporter::printSymbol(SymbolOp symbol) {
  auto printCall = [&] {
    return printExpr(
        CallAttr::get(context, symbol.getCalleeAttr(),
                      getExprsOrValues(context, symbol.getArgumentsAttr(),
                                       symbol.getNumOperands())),
        symbol.getInputs());
  };
  printComment(symbol.getHeader().value_or(""));
  startLine();
  Attribute pattern = getResultExpr(symbol, "_");
  if (isa_and_nonnull<ValueAttr>(pattern)) {
    if (failed(printAssignment(symbol.getResult(0), printCall)))
      return failure();
  } else {
    if (pattern && failed(printExpr(pattern, symbol.getResults())))
      return failure();
    os << (pattern ? " = " : "");
    if (failed(printCall()))
      return failure();
  }
  os << '\n';

  llvm::SaveAndRestore nested(depth, depth + 1);
  for (Block &decomposition : symbol.getDecomposition())
    printBlock(decomposition);
  return success();
}

LogicalResult Exporter::printProbe(DebugOp probe) {
  SmallVector<Attribute> arguments;
  if (probe.getPhase() == Phase::Post) {
    // Thunder passes all the results as one argument.
    ArrayAttr outputs = getExprsOrValues(context, probe.getOutputExprsAttr(),
                                         probe.getOutputs().size());
    if (outputs.empty())
      arguments.push_back(getNameExpr(context, "None"));
    else if (outputs.size() == 1)
      arguments.push_back(outputs[0]);
    else
      arguments.push_back(TupleAttr::get(context, outputs));
  }
  llvm::append_range(arguments,
                     getExprsOrValues(context, probe.getInputExprsAttr(),
                                      probe.getInputs().size()));
  printComment(probe.getHeader().value_or(""));
  startLine();
  LogicalResult result = printExpr(
      CallAttr::get(context, StringAttr::get(context, probe.getName().str()),
                    ArrayAttr::get(context, arguments)),
      probe.getOperands());
  os << '\n';
  return result;
}

LogicalResult Exporter::printUnpack(UnpackSequenceOp unpack) {
  StringRef sequence = names[unpack.getSequence()];
  if (unpack.getElements().empty()) {
    std::optional<SequenceKind> kind = unpack.getKind();
    startLine() << "# " << sequence << " (empty "
                << (kind ? stringifySequenceKind(*kind) : "sequence") << ")\n";
    return success();
  }

  // Thunder breaks a line before the part that would take it past 80 columns.
  size_t width =
      dialect->getTallUnpacksAttrHelper().isAttrPresent(function) ? 0 : 80;
  size_t column = 0;
  auto printPart = [&](const std::string &part) {
    if (column > 0 && column + part.size() > width) {
      os << "\\\n";
      column = 0;
    }
    (column == 0 ? startLine() : os) << part;
    column += part.size();
  };
  for (Value element : unpack.getElements())
    printPart((names[element] + ", ").str());
  printPart(("= " + sequence).str());
  os << '\n';

  ArrayAttr annotated = unpack.getElementTypesAttr();
  for (auto [index, element] : llvm::enumerate(unpack.getElements())) {
    VariableAttr variable = getVariable(element);
    Notation notation = annotated ? Notation::Comment
                                  : getNotation(variable, element.getType());
    std::string type = annotated
                           ? cast<StringAttr>(annotated[index]).str()
                           : describeVariable(variable, element.getType());
    if (!unpack.discards(index))
      printTypeComment(element, notation, type);
    else if (notation != Notation::Unstated)
      printComment(oneLine(type));
  }
  return success();
}

LogicalResult Exporter::printDefinition(Operation *op) {
  startLine();
  LogicalResult result = printAssignment(op->getResult(0), [&] {
    if (auto literal = dyn_cast<LiteralOp>(op))
      return printExpr(literal.getExpr(), literal.getInputs());
    if (cast<PackSequenceOp>(op).getKind() != SequenceKind::List)
      return printValues(op->getOperands(), SequenceKind::Tuple);
    os << '[';
    for (Value element : op->getOperands()) {
      if (failed(printValue(element)))
        return failure();
      os << ", ";
    }
    os << ']';
    return success();
  });
  os << '\n';
  return result;
}

LogicalResult Exporter::printDel(DelOp del) {
  llvm::interleaveComma(del.getValues(), startLine() << "del ",
                        [&](Value value) { os << names[value]; });
  os << '\n';
  return success();
}

LogicalResult Exporter::printReturn(func::ReturnOp op) {
  Attribute results = getExprsOrValues(context, nullptr, op.getNumOperands());
  if (!dialect->getBareReturnAttrHelper().isAttrPresent(function))
    results = ArrayAttr::get(
        context, {TupleAttr::get(context, cast<ArrayAttr>(results))});
  startLine();
  LogicalResult result = printExpr(
      CallAttr::get(context, StringAttr::get(context, python::kReturn),
                    cast<ArrayAttr>(results)),
      op.getOperands());
  os << '\n';
  return result;
}

void Exporter::printBlock(Block &block) {
  for (Operation &op : block) {
    if (isInline(&op) || isa<YieldOp>(op))
      continue;
    if (depth == 0)
      printSourceComment(&op);
    LogicalResult printed =
        TypeSwitch<Operation *, LogicalResult>(&op)
            .Case([&](SymbolOp op) { return printSymbol(op); })
            .Case([&](DebugOp op) { return printProbe(op); })
            .Case([&](UnpackSequenceOp op) { return printUnpack(op); })
            .Case([&](DelOp op) { return printDel(op); })
            .Case([&](func::ReturnOp op) { return printReturn(op); })
            .Case<PackSequenceOp, LiteralOp>(
                [&](Operation *op) { return printDefinition(op); })
            .Case([&](CommentOp op) {
              printComment(op.getText().empty() ? "\n" : op.getText());
              return success();
            })
            .Default(failure());
    if (failed(printed)) {
      hasError = true;
      emitError(op.getLoc())
          << "cannot write '" << op.getName() << "' as Thunder text: "
          << (op.getDialect() == dialect || isa<func::ReturnOp>(op)
                  ? "a name or a literal in it is not Python"
                  : "only the trace dialect has a Python form");
    }
  }
}

LogicalResult Exporter::printFunction() {
  StringAttr name = dialect->getDefNameAttrHelper().getAttr(function);
  if (!name)
    name = function.getSymNameAttr();
  if (!isIdentifier(name))
    return emitError(function.getLoc()) << name << " is not a Python name";

  if (StringAttr preamble = dialect->getPreambleAttrHelper().getAttr(function))
    os << preamble.getValue() << '\n';
  os << "def " << name.getValue() << '(';
  llvm::interleaveComma(function.getArguments(), os, [&](BlockArgument value) {
    auto text = function.getArgAttrOfType<StringAttr>(
        value.getArgNumber(), TraceDialect::kParameterAttrName);
    os << (text ? text.getValue() : names[value]);
  });
  os << "):\n";
  for (Value argument : function.getArguments()) {
    VariableAttr variable = getVariable(argument);
    printTypeComment(argument, getNotation(variable, argument.getType()),
                     describeVariable(variable, argument.getType()));
  }
  printBlock(function.front());
  return failure(hasError);
}

LogicalResult sonde::exportThunder(ModuleOp module, raw_ostream &os) {
  std::string text;
  llvm::raw_string_ostream buffer(text);
  for (Operation &op : module.getOps()) {
    auto function = dyn_cast<func::FuncOp>(op);
    if (!function || !function.getBody().hasOneBlock())
      return emitError(op.getLoc())
             << "cannot write '" << op.getName()
             << "' as Thunder text: a trace is a 'func.func' of one block";
    if (!text.empty())
      buffer << '\n';
    if (failed(Exporter(function, buffer).printFunction()))
      return failure();
  }
  os << text;
  return success();
}
