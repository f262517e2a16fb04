//===- PythonPrinter.cpp - Prints expressions as Python -------------------===//

#include "Target/Thunder/PythonPrinter.h"
#include "Target/Thunder/Lexer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Unicode.h"

#include <cmath>

using namespace mlir;
using namespace sonde;
using namespace sonde::trace;

LogicalResult thunder::printString(raw_ostream &os, StringRef text,
                                   char quote) {
  os << quote;
  const llvm::UTF8 *next = text.bytes_begin();
  while (next != text.bytes_end()) {
    const llvm::UTF8 *start = next;
    llvm::UTF32 c;
    if (llvm::convertUTF8Sequence(&next, text.bytes_end(), &c,
                                  llvm::strictConversion) != llvm::conversionOK)
      return failure();
    if (c == '\\' || c == static_cast<llvm::UTF32>(quote))
      os << '\\' << static_cast<char>(c);
    else if (c == '\n' || c == '\r' || c == '\t')
      os << '\\' << "nrt"[StringRef("\n\r\t").find(static_cast<char>(c))];
    else if (llvm::sys::unicode::isPrintable(static_cast<int>(c)))
      os << llvm::toStringRef(ArrayRef(start, next));
    else if (c <= 0xFF)
      os << "\\x" << llvm::format_hex_no_prefix(c, 2);
    else if (c <= 0xFFFF)
      os << "\\u" << llvm::format_hex_no_prefix(c, 4);
    else
      os << "\\U" << llvm::format_hex_no_prefix(c, 8);
  }
  os << quote;
  return success();
}

static bool isDottedName(StringRef text) {
  return llvm::all_of(llvm::split(text, '.'), thunder::isIdentifier);
}

/// Returns true for the texts that the importer keeps in a `#trace.name`.
static bool isPrintableName(StringRef text) {
  APInt digits;
  if (text.consume_front("(object of type "))
    return text.consume_back(")") && isDottedName(text);
  return text == "..." || isDottedName(text) ||
         !text.ltrim('-').getAsInteger(10, digits);
}

namespace {
class Printer {
public:
  Printer(raw_ostream &os, ValueRange operands,
          function_ref<LogicalResult(Value)> printValue)
      : os(os), operands(operands), printValue(printValue) {}

  void print(Attribute expr);

  bool isValid = true;

private:
  void printName(StringRef name, bool (*isLegal)(StringRef)) {
    isValid &= isLegal(name);
    os << name;
  }
  void printList(ArrayRef<Attribute> exprs, StringRef separator = ", ") {
    llvm::interleave(
        exprs, os, [&](Attribute expr) { print(expr); }, separator);
  }
  void printFloat(double value);
  void printCall(CallAttr call);
  bool printReservedCall(StringRef callee, ArrayRef<Attribute> arguments);

  raw_ostream &os;
  ValueRange operands;
  function_ref<LogicalResult(Value)> printValue;
};
} // namespace

void Printer::printFloat(double value) {
  if (std::isnan(value))
    os << "float('NaN')";
  else if (std::isinf(value))
    os << (value < 0 ? "-" : "") << "float('inf')";
  else
    os << formatFloat(value);
}

bool Printer::printReservedCall(StringRef callee,
                                ArrayRef<Attribute> arguments) {
  if (callee == python::kReturn) {
    os << "return ";
    printList(arguments);
    return true;
  }
  bool isItem = callee == python::kGetItem || callee == python::kSetItem;
  bool isStore = callee == python::kSetItem || callee == python::kSetAttr;
  bool isMethod = callee == python::kMethod;
  if (!isItem && !isStore && !isMethod && callee != python::kGetAttr)
    return false;
  if (arguments.size() < 2 || (!isItem && !isa<StringAttr>(arguments[1])) ||
      (!isMethod && arguments.size() != (isStore ? 3 : 2))) {
    isValid = false;
    return true;
  }

  print(arguments[0]);
  if (isItem) {
    os << '[';
    print(arguments[1]);
    os << ']';
  } else {
    os << '.';
    printName(cast<StringAttr>(arguments[1]), thunder::isIdentifier);
  }
  if (isStore || isMethod) {
    os << (isStore ? " = " : "(");
    printList(arguments.drop_front(2));
    os << (isStore ? "" : ")");
  }
  return true;
}

void Printer::printCall(CallAttr call) {
  StringRef callee = call.getCallee();
  ArrayRef<Attribute> arguments = call.getArguments().getValue();
  if (printReservedCall(callee, arguments))
    return;
  printName(callee, isDottedName);
  os << '(';
  // Thunder has printers of its own for devices and slices.
  if ((callee == "torch.device" || callee == "devices.Device") &&
      arguments.size() == 1 && isa<StringAttr>(arguments[0]))
    isValid &= succeeded(
        thunder::printString(os, cast<StringAttr>(arguments[0]), '"'));
  else
    printList(arguments, callee == "slice" ? "," : ", ");
  os << ')';
}

void Printer::print(Attribute expr) {
  if (isa<ValueAttr>(expr)) {
    isValid &= succeeded(printValue(operands.front()));
    operands = operands.drop_front();
  } else if (auto flag = dyn_cast<BoolAttr>(expr)) {
    os << (flag.getValue() ? "True" : "False");
  } else if (auto integer = dyn_cast<IntegerAttr>(expr)) {
    integer.getValue().print(os, !integer.getType().isUnsignedInteger());
  } else if (auto real = dyn_cast<FloatAttr>(expr)) {
    printFloat(real.getValueAsDouble());
  } else if (auto string = dyn_cast<StringAttr>(expr)) {
    StringRef text = string;
    char quote = text.contains('\'') && !text.contains('"') ? '"' : '\'';
    isValid &= succeeded(thunder::printString(os, text, quote));
  } else if (auto name = dyn_cast<NameAttr>(expr)) {
    printName(name.getName(), isPrintableName);
  } else if (auto keyword = dyn_cast<KeywordAttr>(expr)) {
    printName(keyword.getName(), thunder::isIdentifier);
    os << '=';
    print(keyword.getValue());
  } else if (auto call = dyn_cast<CallAttr>(expr)) {
    printCall(call);
  } else if (auto list = dyn_cast<ArrayAttr>(expr)) {
    os << '[';
    printList(list.getValue());
    os << ']';
  } else if (auto tuple = dyn_cast<TupleAttr>(expr)) {
    os << '(';
    printList(tuple.getElements().getValue());
    os << (tuple.getElements().size() == 1 ? ",)" : ")");
  } else if (auto dict = dyn_cast<DictAttr>(expr)) {
    os << '{';
    for (size_t i = 0; i < dict.getItems().size(); i += 2) {
      os << (i ? ", " : "");
      printList(dict.getItems().getValue().slice(i, 2), ": ");
    }
    os << '}';
  } else {
    isValid = false;
  }
}

LogicalResult
thunder::printPython(raw_ostream &os, BoundExpr expr,
                     function_ref<LogicalResult(Value)> printValue) {
  Printer printer(os, expr.operands, printValue);
  printer.print(expr.expr);
  return success(printer.isValid);
}
