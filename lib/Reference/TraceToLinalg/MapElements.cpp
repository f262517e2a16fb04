//===- MapElements.cpp - Applies a formula to each element ----------------===//

#include "Reference/TraceToLinalg/MapElements.h"

using namespace mlir;
using namespace sonde::trace_to_linalg;

Kind sonde::trace_to_linalg::getKind(Type type) {
  if (type.isIntOrIndex())
    return type.isInteger(1) ? Kind::Bool : Kind::Integer;
  return isa<FloatType>(type) ? Kind::Float : Kind::Complex;
}

static Type getRealType(Type type) {
  auto complex = dyn_cast<ComplexType>(type);
  return complex ? complex.getElementType() : type;
}

static Type getDefaultType(const Call &call, Kind kind, bool isTensor) {
  Builder &builder = call.builder;
  if (kind <= Kind::Integer)
    return builder.getIntegerType(kind == Kind::Bool ? 1 : 64);
  if (!isTensor)
    return kind == Kind::Float ? Type(builder.getF64Type())
                               : ComplexType::get(builder.getF64Type());
  // Only the trace knows what `torch.set_default_dtype` was given.
  if (Type declared = call.getResultDType();
      declared && getKind(declared) == kind)
    return declared;
  return kind == Kind::Float ? Type(builder.getF32Type())
                             : ComplexType::get(builder.getF32Type());
}

/// Returns the type that holds the values of two types of one kind.
static Type widen(Type lhs, Type rhs) {
  unsigned left = getRealType(lhs).getIntOrFloatBitWidth();
  unsigned right = getRealType(rhs).getIntOrFloatBitWidth();
  if (lhs == rhs || left != right)
    return left > right ? lhs : rhs;
  if (isa<FloatType>(lhs))
    return Float32Type::get(lhs.getContext());
  return IntegerType::get(lhs.getContext(), std::min(2 * left, 64U));
}

/// Among the operands of the greatest kind, tensors with dimensions decide the
/// type, then those without, and numbers last.
Type sonde::trace_to_linalg::promote(const Call &call,
                                     ArrayRef<Argument> arguments, Kind least) {
  bool givesTensor = llvm::any_of(call.resultTypes, llvm::IsaPred<TensorType>);
  std::pair<Kind, int> best = {least, 0};
  Type type;
  for (Argument argument : arguments) {
    Value tensor = argument.isTensor() ? argument.asTensor() : nullptr;
    givesTensor |= static_cast<bool>(tensor);
    Type dtype = tensor ? getDType(tensor) : argument.asNumber().getType();
    std::pair<Kind, int> claim = {getKind(dtype),
                                  tensor ? 1 + (getRank(tensor) > 0) : 0};
    if (claim > best)
      type = tensor ? dtype : nullptr;
    else if (claim == best && tensor)
      type = widen(type, dtype);
    best = std::max(best, claim);
  }
  return type ? type : getDefaultType(call, best.first, givesTensor);
}

Object sonde::trace_to_linalg::mapElements(
    const Call &call, ArrayRef<Argument> arguments, Signature signature,
    function_ref<Scalar(ArrayRef<Scalar>)> formula, size_t numConditions) {
  TensorBuilder &builder = call.builder;
  SmallVector<Value> tensors;
  SmallVector<Alias *> aliases;
  for (Argument argument : arguments) {
    if (argument.isTensor()) {
      tensors.push_back(argument.asTensor());
      aliases.push_back(argument.asAlias());
    }
  }
  Type common =
      promote(call, arguments.drop_front(numConditions), signature.least);
  if (getKind(common) > signature.greatest)
    builder.fail(getKind(common) == Kind::Complex
                     ? "it cannot take complex numbers"
                     : "it cannot take floats");
  if (call.hasFailed())
    return {};

  Type computed = signature.precision == Signature::Narrow
                      ? common
                      : getComputeType(common);
  auto compute = [&](ArrayRef<Scalar> elements) {
    Scalars inputs;
    for (auto [position, argument] : llvm::enumerate(arguments)) {
      Scalar input =
          argument.isTensor() ? elements.consume_front() : argument.asNumber();
      if (position < numConditions)
        inputs.push_back(input.to(builder.getI1Type()));
      else if (signature.precision == Signature::Wide)
        inputs.push_back(input.to(computed));
      else
        inputs.push_back(input.to(common).to(computed));
    }
    return formula(inputs);
  };
  Type result = common;
  if (signature.result == Signature::Boolean)
    result = builder.getI1Type();
  else if (signature.result == Signature::Real)
    result = getRealType(common);
  // Where there is nothing to promote, a narrower float in the trace is meant.
  Type stated = call.getResultDType(result);
  if (isa<FloatType>(stated) && isa<FloatType>(result) &&
      stated.getIntOrFloatBitWidth() < result.getIntOrFloatBitWidth() &&
      llvm::all_of(tensors,
                   [&](Value tensor) { return getDType(tensor) == result; }))
    result = stated;
  if (tensors.empty() &&
      !llvm::any_of(call.resultTypes, llvm::IsaPred<TensorType>))
    return compute({}).to(call.getResultDType(result));
  return call.storage.addTensor(builder.map(tensors, result, compute), aliases);
}
