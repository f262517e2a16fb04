//===- TorchCalls.cpp - torch-mlir's ops, seen as calls of ATen -----------===//

#include "Analysis/Rules/TorchCalls.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace mlir;
using namespace sonde;

StringAttr rules::getTorchCallee(Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (auto named = name == "torch.operator"
                       ? op->getAttrOfType<StringAttr>("name")
                       : nullptr)
    name = named;
  if (!name.consume_front("torch.aten."))
    return nullptr;
  return StringAttr::get(op->getContext(), "aten." + name.split('.').first);
}

static StringRef getMakerName(Value value) {
  Operation *maker = value.getDefiningOp();
  return maker ? maker->getName().getStringRef() : "";
}

SmallVector<Value> rules::flattenTorchArgument(Value argument) {
  SmallVector<Value> values = {argument};
  if (getMakerName(argument) == "torch.prim.ListConstruct")
    values = argument.getDefiningOp()->getOperands();
  llvm::erase_if(values, [](Value value) { return !getTorchLiteral(value); });
  return values;
}

Attribute rules::getTorchLiteral(Value argument) {
  if (getMakerName(argument).starts_with("torch.constant."))
    return argument.getDefiningOp()->getAttr("value");
  return StringAttr::get(argument.getContext(), "#trace.value");
}

std::string rules::spellAsTensor(StringRef text) {
  static const llvm::Regex listed(
      "<\\[([0-9?, ]*)\\], *s?([a-zA-Z0-9]+(<f[0-9]+>)?)");
  static const llvm::Regex joined("<(([0-9?]+x)*[a-zA-Z0-9]+(<f[0-9]+>)?)");
  SmallVector<StringRef> groups;
  if (!listed.match(text, &groups))
    return joined.match(text, &groups) ? "tensor<" + groups[1].str() + ">" : "";
  std::string spelled = "tensor<";
  for (StringRef size : llvm::split(groups[1], ','))
    if (!size.trim().empty())
      spelled += size.trim().str() + "x";
  return spelled + groups[2].str() + ">";
}
