//===- PrintMarks.cpp - Tells what kind of number is printed --------------===//

#include "Bisect/Run/PrintMarks.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::bisect;
using record::ElementType;

/// A mark is the digits of a leeway's kind and of `hasIntegers`, and a type's
/// name, between these. One that ends an op's text is empty.
static constexpr StringLiteral kOpen = "\x1e\x1f", kClose = "\x1f";

/// In the LLVM dialect, only its name says what one of MLIR's printers takes.
static const ElementType *findTypeInName(StringRef name) {
  static const llvm::Regex printer(
      "print(Memref(1d)?)?(BF16|[FCIU][0-9]+|Ind)$");
  SmallVector<StringRef> parts;
  if (!printer.match(name, &parts))
    return nullptr;
  std::string type = parts[3].lower();
  if (type[0] == 'c')
    type[0] = 'f';
  return &ElementType::get(type[0] == 'i' || type[0] == 'u' ? "i64" : type);
}

PrintedKind bisect::describePrint(Operation *op,
                                  const LeewayAnalysis &leeways) {
  auto callee = op->getAttrOfType<FlatSymbolRefAttr>("callee");
  const ElementType *named =
      callee ? findTypeInName(callee.getValue()) : nullptr;
  // A format is the one pointer that is known to hold no numbers.
  bool hasFormat = callee && callee.getValue().ends_with("printf");
  PrintedKind printed;
  for (Value operand : op->getOperands()) {
    const ElementType &type =
        named ? *named : *getElementType(operand.getType()).number;
    bool isUnknown = type.kind == ElementType::Unknown;
    if (isUnknown && hasFormat)
      continue;
    printed.hasIntegers |= !type.isFloat();
    if (type.isFloat() || isUnknown) {
      printed.leeway.widen(leeways.get(operand));
      printed.leeway.widen(
          {Leeway::Exact, isUnknown ? &ElementType::get("f32") : &type});
    }
  }
  return printed;
}

static std::vector<std::string> &getMarks() {
  static std::vector<std::string> marks;
  return marks;
}

void bisect::printMark(int32_t number) {
  std::fputs((kOpen + getMarks()[number] + kClose).str().c_str(), stdout);
}

void bisect::markPrints(ModuleOp module) {
  SmallVector<Operation *> printers;
  module.walk([&](Operation *op) {
    if (op->getNumOperands() > 0 && prints(op))
      printers.push_back(op);
  });
  if (printers.empty())
    return;
  LeewayAnalysis leeways(module);
  module.getContext()->loadDialect<LLVM::LLVMDialect>();
  auto builder =
      ImplicitLocOpBuilder::atBlockEnd(module.getLoc(), module.getBody());
  auto function = LLVM::LLVMFuncOp::create(
      builder, kMarkSymbol,
      LLVM::LLVMFunctionType::get(builder.getType<LLVM::LLVMVoidType>(),
                                  builder.getI32Type()));
  auto addMark = [&](std::string mark) {
    Value number = LLVM::ConstantOp::create(builder, builder.getI32Type(),
                                            getMarks().size());
    getMarks().push_back(std::move(mark));
    LLVM::CallOp::create(builder, function, number);
  };
  for (Operation *op : printers) {
    auto [leeway, hasIntegers] = describePrint(op, leeways);
    builder.setInsertionPoint(op);
    addMark(std::to_string(leeway.kind) + (hasIntegers ? '1' : '0') +
            (leeway.coarsest ? leeway.coarsest->name : ""));
    builder.setInsertionPointAfter(op);
    addMark("");
  }
}

static std::optional<PrintedKind> parseMark(StringRef mark) {
  if (mark.size() < 2)
    return std::nullopt;
  const ElementType &type = ElementType::get(mark.drop_front(2));
  return PrintedKind{{static_cast<Leeway::Kind>(mark[0] - '0'),
                      type.isFloat() ? &type : nullptr},
                     mark[1] == '1'};
}

SmallVector<MarkedText> bisect::splitAtMarks(StringRef line,
                                             std::optional<PrintedKind> &last) {
  SmallVector<MarkedText> parts;
  while (!line.empty()) {
    auto [text, marked] = line.split(kOpen);
    if (!text.empty())
      parts.push_back({text, last});
    auto [mark, rest] = marked.split(kClose);
    if (!marked.empty())
      last = parseMark(mark);
    line = rest;
  }
  return parts;
}
