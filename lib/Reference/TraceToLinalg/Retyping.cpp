//===- Retyping.cpp - Follows types that a trace has wrong ----------------===//

#include "Reference/TraceToLinalg/Retyping.h"
#include "Dialect/Trace/IR/Expressions.h"
#include "Reference/TraceToLinalg/MapElements.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace sonde::trace_to_linalg;

static Type getTensorDType(Value value) {
  auto tensor = value ? dyn_cast<RankedTensorType>(value.getType()) : nullptr;
  return tensor ? tensor.getElementType() : nullptr;
}

/// Returns true if the operands' types do not decide that of the result.
static bool namesItsType(sonde::trace::SymbolOp op) {
  bool takesType = false;
  if (ArrayAttr arguments = op.getArgumentsAttr())
    arguments.walk([&](sonde::trace::NameAttr argument) {
      StringRef text = argument.getName().getValue();
      takesType |= text.starts_with("dtypes.") ||
                   (text.starts_with("torch.") && !text.ends_with("_format"));
    });
  StringRef name = sonde::trace::dropModule(op.getCallee());
  return takesType || name.ends_with("_") ||
         llvm::is_contained({"byte", "char", "convert_element_type", "double",
                             "float", "half", "bfloat16", "int", "long",
                             "short", "to", "type", "type_as",
                             "update_aliases"},
                            name);
}

Retyping::Retyping(trace::SymbolOp op, function_ref<Value(Value)> getLowered,
                   const Retyping *outer)
    : op(op), getLowered(getLowered) {
  if (outer && outer->followsOperand) {
    stated = outer->stated;
    actual = outer->actual;
    followsOperand = true;
    return;
  }
  SmallPtrSet<Type, 4> rightTypes;
  for (Value input : op.getInputs()) {
    Type inTrace = getTensorDType(input);
    Type lowered = getTensorDType(getLowered(input));
    if (inTrace == lowered) {
      rightTypes.insert(inTrace);
    } else if (inTrace && lowered) {
      stated = inTrace;
      actual = lowered;
    }
  }
  isStatedTypeWrong = actual && !rightTypes.contains(stated);
  followsOperand = isStatedTypeWrong && getKind(stated) == getKind(actual) &&
                   !namesItsType(op);
}

SmallVector<Type> Retyping::getResultTypes() const {
  SmallVector<Type> types(op.getResultTypes());
  if (!followsOperand && (!isStatedTypeWrong || namesItsType(op)))
    return types;
  for (Type &type : types)
    if (auto tensor = dyn_cast<RankedTensorType>(type);
        tensor && tensor.getElementType() == stated)
      type = tensor.clone(actual);
  return types;
}

std::optional<std::string> Retyping::findLostType() const {
  if (!actual || namesItsType(op))
    return std::nullopt;
  for (Value result : op.getResults()) {
    Type dtype = getTensorDType(getLowered(result));
    if (dtype && dtype != actual &&
        (getKind(dtype) == getKind(actual) ||
         (dtype == stated && isStatedTypeWrong)))
      return "it was traced for an operand of " + llvm::to_string(stated) +
             ", to which PyTorch gives " + llvm::to_string(actual) +
             "; convert that operand first";
  }
  return std::nullopt;
}
