//===- Expressions.cpp - Python expressions held in attributes ------------===//

#include "Dialect/Trace/IR/Expressions.h"

#include <charconv>
#include <cmath>

using namespace mlir;

namespace sonde::trace {

StringRef dropModule(StringRef callee) {
  // Thunder registers some symbols under a dotted name, and prints that after
  // the module like any other: `torch.torch.ops.aten.embedding_backward`.
  if (callee.starts_with("torch.torch.") ||
      callee.starts_with("torch.ops.rngprims."))
    return callee.split('.').second;
  if (callee.starts_with("torch.ops."))
    return callee;
  return callee.substr(callee.rfind('.') + 1);
}

NameAttr getNameExpr(MLIRContext *context, StringRef name) {
  return NameAttr::get(context, StringAttr::get(context, name));
}

bool isNameExpr(Attribute expr, StringRef name) {
  auto attr = dyn_cast_or_null<NameAttr>(expr);
  return attr && attr.getName() == name;
}

ArrayAttr getSequenceElements(Attribute expr) {
  if (auto tuple = dyn_cast_or_null<TupleAttr>(expr))
    return tuple.getElements();
  return dyn_cast_or_null<ArrayAttr>(expr);
}

static ArrayAttr getChildren(Attribute expr) {
  if (auto dict = dyn_cast_or_null<DictAttr>(expr))
    return dict.getItems();
  if (auto call = dyn_cast_or_null<CallAttr>(expr))
    return call.getArguments();
  return getSequenceElements(expr);
}

void forEachLeaf(Attribute expr, function_ref<void(Attribute)> visit) {
  if (auto keyword = dyn_cast<KeywordAttr>(expr))
    return forEachLeaf(keyword.getValue(), visit);
  ArrayAttr children = getChildren(expr);
  if (!children)
    return visit(expr);
  for (Attribute child : children)
    forEachLeaf(child, visit);
}

unsigned countValues(Attribute expr) {
  unsigned count = 0;
  forEachLeaf(expr, [&](Attribute leaf) { count += isa<ValueAttr>(leaf); });
  return count;
}

ArrayAttr getExprsOrValues(MLIRContext *context, ArrayAttr exprs,
                           size_t numOperands) {
  if (exprs)
    return exprs;
  return ArrayAttr::get(
      context, SmallVector<Attribute>(numOperands, ValueAttr::get(context)));
}

ArrayAttr getExprsOrNull(MLIRContext *context, ArrayRef<Attribute> exprs) {
  if (llvm::all_of(exprs, llvm::IsaPred<ValueAttr>))
    return nullptr;
  return ArrayAttr::get(context, exprs);
}

Value BoundExpr::getValue() const {
  return isa_and_nonnull<ValueAttr>(expr) ? operands.front() : Value();
}

SmallVector<BoundExpr, 4> BoundExpr::getElements() const {
  SmallVector<BoundExpr, 4> elements;
  ArrayAttr children = getChildren(expr);
  if (!children)
    return elements;
  ValueRange rest = operands;
  for (Attribute child : children) {
    unsigned count = countValues(child);
    elements.push_back({child, rest.take_front(count)});
    rest = rest.drop_front(count);
  }
  return elements;
}

BoundExpr BoundExpr::getArgument(std::optional<size_t> position,
                                 StringRef keyword) const {
  for (auto [index, argument] : llvm::enumerate(getElements())) {
    auto named = dyn_cast<KeywordAttr>(argument.expr);
    if (named && named.getName() == keyword)
      return {named.getValue(), argument.operands};
    if (!named && index == position)
      return argument;
  }
  return {};
}

BoundExpr BoundExpr::getEntry(StringRef key) const {
  if (!isa_and_nonnull<DictAttr>(expr))
    return {};
  SmallVector<BoundExpr, 4> items = getElements();
  for (size_t i = 0; i < items.size(); i += 2) {
    auto name = dyn_cast<StringAttr>(items[i].expr);
    if (name && name == key)
      return items[i + 1];
  }
  return {};
}

std::string formatFloat(double value) {
  if (std::isnan(value))
    return "nan";
  // Python takes the shortest digits that read back, and switches to an
  // exponent outside this range.
  double magnitude = std::abs(value);
  bool fixed = magnitude == 0 || (magnitude >= 1e-4 && magnitude < 1e16);
  char buffer[32];
  char *end = std::to_chars(std::begin(buffer), std::end(buffer), value,
                            fixed ? std::chars_format::fixed
                                  : std::chars_format::scientific)
                  .ptr;
  std::string text(buffer, end);
  if (fixed && text.find('.') == std::string::npos)
    text += ".0";
  return text;
}

} // namespace sonde::trace
