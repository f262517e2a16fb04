//===- Assembly.cpp - Custom assembly directives --------------------------===//

#include "Dialect/Trace/IR/Assembly.h"
#include "Dialect/Trace/IR/Expressions.h"
#include "mlir/IR/Builders.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>

using namespace mlir;

namespace sonde::trace {

using Delimiter = AsmParser::Delimiter;

/// Parses a delimited list whose elements `parseElement` reads.
static ParseResult
parseArray(AsmParser &parser, Delimiter delimiter, ArrayAttr &array,
           function_ref<ParseResult(Attribute &)> parseElement) {
  SmallVector<Attribute> elements;
  if (parser.parseCommaSeparatedList(
          delimiter, [&] { return parseElement(elements.emplace_back()); }))
    return failure();
  array = parser.getBuilder().getArrayAttr(elements);
  return success();
}

/// Parses `(...)` as a tuple or `[...]` as a list, if either comes next.
static OptionalParseResult
parseOptionalSequence(AsmParser &parser, Attribute &sequence,
                      function_ref<ParseResult(Attribute &)> parseElement) {
  SMLoc start = parser.getCurrentLocation();
  for (Delimiter delimiter :
       {Delimiter::OptionalParen, Delimiter::OptionalSquare}) {
    ArrayAttr elements;
    if (parseArray(parser, delimiter, elements, parseElement))
      return failure();
    if (parser.getCurrentLocation() == start)
      continue;
    sequence = elements;
    if (delimiter == Delimiter::OptionalParen)
      sequence = TupleAttr::get(parser.getContext(), elements);
    return success();
  }
  return std::nullopt;
}

/// Prints a tuple or a list. Returns false if `sequence` is neither.
static bool printSequence(AsmPrinter &printer, Attribute sequence,
                          function_ref<void(Attribute)> printElement) {
  ArrayAttr elements = getSequenceElements(sequence);
  if (!elements)
    return false;
  bool isTuple = isa<TupleAttr>(sequence);
  printer << (isTuple ? '(' : '[');
  llvm::interleaveComma(elements, printer, printElement);
  printer << (isTuple ? ')' : ']');
  return true;
}

//===----------------------------------------------------------------------===//
// Variables
//===----------------------------------------------------------------------===//

ParseResult parseVariable(AsmParser &parser, VariableAttr &variable) {
  std::string name;
  if (parser.parseKeywordOrString(&name))
    return failure();

  std::optional<Notation> notation = Notation::Comment;
  if (succeeded(parser.parseOptionalLess())) {
    SMLoc loc = parser.getCurrentLocation();
    StringRef keyword;
    if (parser.parseKeyword(&keyword) || parser.parseGreater())
      return failure();
    notation = symbolizeNotation(keyword);
    if (!notation)
      return parser.emitError(loc) << "unknown notation '" << keyword << "'";
  }

  Builder &builder = parser.getBuilder();
  std::string text;
  StringAttr typeText;
  if (succeeded(parser.parseOptionalString(&text)))
    typeText = builder.getStringAttr(text);
  variable = VariableAttr::get(parser.getContext(), builder.getStringAttr(name),
                               typeText, *notation);
  return success();
}

void printVariable(AsmPrinter &printer, Operation *, VariableAttr variable) {
  printer.printKeywordOrString(variable.getName());
  if (variable.getNotation() != Notation::Comment)
    printer << '<' << stringifyNotation(variable.getNotation()) << '>';
  if (variable.getTypeText()) {
    printer << ' ';
    printer.printString(variable.getTypeText());
  }
}

ParseResult parseVariables(AsmParser &parser, ArrayAttr &variables) {
  return parseArray(parser, Delimiter::Square, variables, [&](Attribute &attr) {
    return parseTargets(parser, attr);
  });
}

void printVariables(AsmPrinter &printer, Operation *op, ArrayAttr variables) {
  printTargets(printer, op, variables);
}

ParseResult parseTargets(AsmParser &parser, Attribute &targets) {
  OptionalParseResult sequence =
      parseOptionalSequence(parser, targets, [&](Attribute &element) {
        return parseTargets(parser, element);
      });
  if (sequence.has_value())
    return *sequence;
  if (succeeded(parser.parseOptionalQuestion())) {
    targets = getNameExpr(parser.getContext(), "_");
    return success();
  }
  VariableAttr variable;
  if (parseVariable(parser, variable))
    return failure();
  targets = variable;
  return success();
}

void printTargets(AsmPrinter &printer, Operation *op, Attribute targets) {
  if (printSequence(printer, targets, [&](Attribute element) {
        printTargets(printer, op, element);
      }))
    return;
  if (auto variable = dyn_cast<VariableAttr>(targets))
    printVariable(printer, op, variable);
  else
    printer << '?';
}

//===----------------------------------------------------------------------===//
// Expressions
//===----------------------------------------------------------------------===//

/// Returns the constant that `word` spells, or null.
static Attribute getReservedWord(MLIRContext *context, StringRef word) {
  Builder builder(context);
  if (word == "True" || word == "False")
    return builder.getBoolAttr(word == "True");
  if (word == "inf")
    return builder.getF64FloatAttr(INFINITY);
  if (word == "neg_inf")
    return builder.getF64FloatAttr(-INFINITY);
  if (word == "nan")
    return builder.getF64FloatAttr(NAN);
  return nullptr;
}

/// Returns true if `name` reads back as itself without quotes.
static bool isPlainName(StringAttr name) {
  StringRef text = name.getValue();
  return !text.empty() && (llvm::isAlpha(text[0]) || text[0] == '_') &&
         llvm::all_of(
             text,
             [](char c) { return llvm::isAlnum(c) || c == '_' || c == '.'; }) &&
         !getReservedWord(name.getContext(), text);
}

/// Parses what follows a bare word: a keyword argument, a call or nothing.
static ParseResult parseAfterWord(OpAsmParser &parser, StringRef word,
                                  UnresolvedOperands &operands,
                                  Attribute &expr) {
  MLIRContext *context = parser.getContext();
  if ((expr = getReservedWord(context, word)))
    return success();

  auto name = StringAttr::get(context, word);
  if (succeeded(parser.parseOptionalEqual())) {
    Attribute value;
    if (parseExpression(parser, operands, value))
      return failure();
    expr = KeywordAttr::get(context, name, value);
    return success();
  }

  SMLoc start = parser.getCurrentLocation();
  ArrayAttr arguments;
  if (parseArray(parser, Delimiter::OptionalParen, arguments,
                 [&](Attribute &argument) {
                   return parseExpression(parser, operands, argument);
                 }))
    return failure();
  if (parser.getCurrentLocation() == start)
    expr = NameAttr::get(context, name);
  else
    expr = CallAttr::get(context, name, arguments);
  return success();
}

static ParseResult parseDictBody(OpAsmParser &parser,
                                 UnresolvedOperands &operands,
                                 Attribute &expr) {
  SmallVector<Attribute> items;
  auto parseItem = [&] {
    // A key is in parentheses unless it is a string: `name = ...` would read
    // as a keyword argument.
    bool wrapped = succeeded(parser.parseOptionalLParen());
    return failure(parseExpression(parser, operands, items.emplace_back()) ||
                   (wrapped && parser.parseRParen()) || parser.parseEqual() ||
                   parseExpression(parser, operands, items.emplace_back()));
  };
  if (failed(parser.parseOptionalRBrace()) &&
      (parser.parseCommaSeparatedList(parseItem) || parser.parseRBrace()))
    return failure();
  expr = DictAttr::get(parser.getContext(),
                       parser.getBuilder().getArrayAttr(items));
  return success();
}

ParseResult parseExpression(OpAsmParser &parser, UnresolvedOperands &operands,
                            Attribute &expr) {
  OpAsmParser::UnresolvedOperand operand;
  if (OptionalParseResult parsed = parser.parseOptionalOperand(operand);
      parsed.has_value()) {
    operands.push_back(operand);
    expr = ValueAttr::get(parser.getContext());
    return *parsed;
  }

  OptionalParseResult sequence =
      parseOptionalSequence(parser, expr, [&](Attribute &element) {
        return parseExpression(parser, operands, element);
      });
  if (sequence.has_value())
    return *sequence;
  if (succeeded(parser.parseOptionalLBrace()))
    return parseDictBody(parser, operands, expr);
  if (succeeded(parser.parseOptionalEllipsis())) {
    expr = getNameExpr(parser.getContext(), "...");
    return success();
  }
  if (StringRef word; succeeded(parser.parseOptionalKeyword(&word)))
    return parseAfterWord(parser, word, operands, expr);

  // A number, a string, or `<attribute>` for what has no short form. The
  // operands that the attribute stands for follow it.
  if (failed(parser.parseOptionalLess()))
    return parser.parseAttribute(expr);
  if (parser.parseAttribute(expr))
    return failure();
  while (succeeded(parser.parseOptionalComma()))
    if (parser.parseOperand(operands.emplace_back()))
      return failure();
  return parser.parseGreater();
}

namespace {
class ExpressionPrinter {
public:
  ExpressionPrinter(OpAsmPrinter &printer, OperandRange operands)
      : printer(printer), operands(operands) {}

  void print(Attribute expr) {
    if (printShortForm(expr))
      return;
    printer << '<' << expr;
    for (unsigned i = countValues(expr); i > 0; --i) {
      printer << ", ";
      printNextOperand();
    }
    printer << '>';
  }

  void printList(ArrayAttr exprs) {
    printer << '(';
    llvm::interleaveComma(exprs, printer, [&](Attribute expr) { print(expr); });
    printer << ')';
  }

private:
  void printNextOperand() {
    printer << operands.front();
    operands = operands.drop_front();
  }

  bool printName(StringAttr name) {
    if (!isPlainName(name))
      return false;
    printer << name.getValue();
    return true;
  }

  void printFloat(double value) {
    std::string text = formatFloat(value);
    // MLIR's lexer needs a point before an exponent.
    if (std::isfinite(value) && text.find('.') == std::string::npos)
      text.insert(text.find('e'), ".0");
    printer << (text == "-inf" ? "neg_inf" : text);
  }

  void printDict(ArrayAttr items) {
    printer << '{';
    for (size_t i = 0; i < items.size(); i += 2) {
      bool wrapped = !isa<StringAttr>(items[i]);
      printer << (i ? ", " : "") << (wrapped ? "(" : "");
      print(items[i]);
      printer << (wrapped ? ") = " : " = ");
      print(items[i + 1]);
    }
    printer << '}';
  }

  bool printShortForm(Attribute expr) {
    if (isa<ValueAttr>(expr)) {
      printNextOperand();
    } else if (auto flag = dyn_cast<BoolAttr>(expr)) {
      printer << (flag.getValue() ? "True" : "False");
    } else if (auto real = dyn_cast<FloatAttr>(expr);
               real && real.getType().isF64()) {
      printFloat(real.getValueAsDouble());
    } else if (auto integer = dyn_cast<IntegerAttr>(expr);
               integer && integer.getType().isSignlessInteger(64)) {
      printer << integer.getInt();
    } else if (isa<StringAttr>(expr)) {
      printer << expr;
    } else if (isNameExpr(expr, "...")) {
      printer << "...";
    } else if (auto name = dyn_cast<NameAttr>(expr)) {
      return printName(name.getName());
    } else if (auto keyword = dyn_cast<KeywordAttr>(expr)) {
      if (!printName(keyword.getName()))
        return false;
      printer << " = ";
      print(keyword.getValue());
    } else if (auto call = dyn_cast<CallAttr>(expr)) {
      if (!printName(call.getCallee()))
        return false;
      printList(call.getArguments());
    } else if (auto dict = dyn_cast<DictAttr>(expr)) {
      printDict(dict.getItems());
    } else {
      return printSequence(printer, expr,
                           [&](Attribute element) { print(element); });
    }
    return true;
  }

  OpAsmPrinter &printer;
  OperandRange operands;
};
} // namespace

void printExpression(OpAsmPrinter &printer, Operation *, OperandRange operands,
                     Attribute expr) {
  ExpressionPrinter(printer, operands).print(expr);
}

ParseResult parseExpressions(OpAsmParser &parser, UnresolvedOperands &operands,
                             ArrayAttr &exprs) {
  SmallVector<Attribute> elements;
  if (parser.parseCommaSeparatedList(Delimiter::Paren, [&] {
        return parseExpression(parser, operands, elements.emplace_back());
      }))
    return failure();
  exprs = getExprsOrNull(parser.getContext(), elements);
  return success();
}

void printExpressions(OpAsmPrinter &printer, Operation *, OperandRange operands,
                      ArrayAttr exprs) {
  if (exprs)
    ExpressionPrinter(printer, operands).printList(exprs);
  else
    printer << '(' << operands << ')';
}

ParseResult parseObserved(OpAsmParser &parser, UnresolvedOperands &values,
                          SmallVectorImpl<Type> &types, int32_t &numOutputs,
                          ArrayAttr &outputExprs, ArrayAttr &inputExprs) {
  auto parseGroup = [&](StringRef keyword, ArrayAttr &exprs) -> ParseResult {
    SMLoc loc = parser.getCurrentLocation();
    if (failed(parser.parseOptionalKeyword(keyword)))
      return success();
    if (parseExpressions(parser, values, exprs) ||
        parser.parseOptionalColonTypeList(types))
      return failure();
    if (values.size() != types.size())
      return parser.emitError(loc)
             << "expected one type for each of the " << keyword;
    return success();
  };
  if (parseGroup("results", outputExprs))
    return failure();
  numOutputs = static_cast<int32_t>(values.size());
  return parseGroup("operands", inputExprs);
}

void printObserved(OpAsmPrinter &printer, Operation *op, OperandRange values,
                   TypeRange, int32_t numOutputs, ArrayAttr outputExprs,
                   ArrayAttr inputExprs) {
  auto printGroup = [&](StringRef keyword, OperandRange group,
                        ArrayAttr exprs) {
    if (group.empty() && !exprs)
      return;
    printer << ' ' << keyword;
    printExpressions(printer, op, group, exprs);
    if (!group.empty())
      printer << " : " << group.getTypes();
  };
  printGroup("results", values.take_front(numOutputs), outputExprs);
  printGroup("operands", values.drop_front(numOutputs), inputExprs);
}

//===----------------------------------------------------------------------===//
// Element types
//===----------------------------------------------------------------------===//

ParseResult parseOnePerLine(AsmParser &parser, ArrayAttr &array) {
  return parser.parseAttribute(array);
}

void printOnePerLine(OpAsmPrinter &printer, Operation *, ArrayAttr array) {
  printer << '[';
  printer.increaseIndent();
  llvm::interleave(
      array,
      [&](Attribute element) {
        printer.printNewline();
        printer << element;
      },
      [&] { printer << ','; });
  printer.decreaseIndent();
  if (!array.empty())
    printer.printNewline();
  printer << ']';
}

} // namespace sonde::trace
