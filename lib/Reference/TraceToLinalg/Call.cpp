//===- Call.cpp - The arguments of the call being lowered -----------------===//

#include "Reference/TraceToLinalg/Call.h"
#include "Dialect/Trace/IR/Expressions.h"
#include "Dialect/Trace/IR/PythonTypes.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::trace_to_linalg;

Object Object::getSequence(MLIRContext *context, std::vector<Object> elements) {
  Object sequence;
  sequence.expr = ArrayAttr::get(context, {});
  sequence.elements = std::move(elements);
  return sequence;
}

Object Object::getNone(MLIRContext *context) {
  Object none;
  none.expr = trace::getNameExpr(context, "None");
  return none;
}

bool Object::isNumber() const {
  if (value)
    return isa<IntegerType, IndexType, FloatType, ComplexType>(value.getType());
  if (auto call = dyn_cast_or_null<trace::CallAttr>(expr))
    return call.getCallee() == "complex" && elements.size() == 2 &&
           elements[0].isNumber() && elements[1].isNumber();
  return isa_and_nonnull<IntegerAttr, FloatAttr>(expr);
}

bool Object::isSequence() const {
  return expr && trace::getSequenceElements(expr);
}

Scalar Object::getNumber(TensorBuilder &builder) const {
  if (value)
    return {builder, value};
  if (auto flag = dyn_cast<BoolAttr>(expr))
    return Scalar::getInt(builder, builder.getI1Type(), flag.getValue());
  if (auto real = dyn_cast<FloatAttr>(expr))
    return Scalar::get(builder, builder.getF64Type(), real.getValueAsDouble());
  if (auto integer = dyn_cast<IntegerAttr>(expr)) {
    APInt bits = integer.getValue();
    if (!bits.isSignedIntN(64) && !bits.isIntN(64))
      builder.fail("an integer does not fit in 64 bits");
    return Scalar::getInt(builder, builder.getI64Type(),
                          bits.sextOrTrunc(64).getSExtValue());
  }
  return makeComplex(elements[0].getNumber(builder).toDouble(),
                     elements[1].getNumber(builder).toDouble());
}

void Argument::expected(const Twine &what) const {
  builder->fail(object ? "expected '" + name + "' to be " + what
                       : "the argument '" + name + "' is missing");
}

bool Argument::isNone() const {
  return !object || (object->expr && trace::isNameExpr(object->expr, "None"));
}

bool Argument::is(StringRef nameOrString) const {
  if (!object || !object->expr)
    return false;
  auto text = dyn_cast<StringAttr>(object->expr);
  return text ? text == nameOrString
              : trace::isNameExpr(object->expr, nameOrString);
}

std::optional<double> Argument::getLiteral() const {
  Attribute expr = object ? object->expr : nullptr;
  if (auto real = dyn_cast_or_null<FloatAttr>(expr))
    return real.getValueAsDouble();
  if (auto integer = dyn_cast_or_null<IntegerAttr>(expr))
    return integer.getValue().roundToDouble(!isa<BoolAttr>(expr));
  return std::nullopt;
}

std::vector<Argument> Argument::getSliceParts() const {
  auto call =
      dyn_cast_or_null<trace::CallAttr>(object ? object->expr : nullptr);
  std::vector<Argument> parts;
  if (call && call.getCallee() == "slice" && object->elements.size() == 3)
    for (const Object &part : object->elements)
      parts.emplace_back(*builder, &part, name);
  return parts;
}

Value Argument::asTensor() const {
  if (isTensor())
    return object->value;
  expected("a tensor");
  return nullptr;
}

Alias *Argument::asAlias() const {
  return asTensor() ? object->alias : nullptr;
}

Scalar Argument::asNumber() const {
  if (object && object->isNumber())
    return object->getNumber(*builder);
  expected("a number");
  return Scalar::getInt(*builder, builder->getI64Type(), 0);
}

Scalar Argument::asScalar(Type type) const {
  if (!isTensor())
    return asNumber().to(type);
  return builder->extract(builder->reshape(object->value, {}), {}).to(type);
}

int64_t Argument::asInt() const {
  if (object && object->isNumber())
    if (std::optional<int64_t> integer = asNumber().getStatic())
      return *integer;
  expected("a constant integer");
  return 0;
}

Type Argument::asDType() const {
  auto text =
      dyn_cast_or_null<trace::NameAttr>(object ? object->expr : nullptr);
  // A trailing underscore marks the weak type of a Python number.
  std::string brief =
      text ? trace::dropModule(text.getName()).rtrim('_').str() : "";
  for (auto [spelling, abbreviation] :
       {std::pair<StringRef, StringRef>{"float8", "f8"},
        {"float", "f"},
        {"bfloat", "bf"},
        {"int", "i"},
        {"uint", "ui"},
        {"complex", "c"},
        {"bool", "b"}})
    if (StringRef(brief).starts_with(spelling))
      brief.replace(0, spelling.size(), abbreviation);
  StringRef full = llvm::StringSwitch<StringRef>(brief)
                       .Case("b", "b8")
                       .Case("i", "i64")
                       .Case("long", "i64")
                       .Case("f", "f32")
                       .Case("c", "c64")
                       .Case("half", "f16")
                       .Case("double", "f64")
                       .Default(brief);
  if (Type dtype = trace::lookupDType(builder->getContext(), full))
    return dtype;
  expected("a dtype");
  return builder->getF32Type();
}

std::vector<Argument> Argument::asElements() const {
  if (!isSequence())
    return {*this};
  std::vector<Argument> elements;
  elements.reserve(object->elements.size());
  for (const Object &element : object->elements)
    elements.emplace_back(*builder, &element, name);
  return elements;
}

Dims Argument::asInts() const {
  return llvm::map_to_vector<4>(asElements(),
                                [](Argument part) { return part.asInt(); });
}

Shape Argument::asSizes() const {
  return llvm::map_to_vector<4>(
      asElements(), [](Argument part) { return part.asNumber().toIndex(); });
}

Dims Argument::asInts(int64_t count, int64_t fallback) const {
  Dims integers = isNone() ? Dims() : asInts();
  if (integers.size() <= 1)
    return Dims(count, integers.empty() ? fallback : integers[0]);
  if (static_cast<int64_t>(integers.size()) != count)
    expected("one integer or " + Twine(count));
  integers.resize(count);
  return integers;
}

int64_t Argument::asDim(int64_t rank, int64_t fallback) const {
  int64_t dim = asInt(fallback), limit = std::max<int64_t>(rank, 1);
  if (dim >= -limit && dim < limit)
    return dim < 0 ? dim + limit : dim;
  expected("a dimension of a tensor of rank " + Twine(rank));
  return 0;
}

int64_t Argument::asDim(int64_t rank) const { return asDim(rank, asInt()); }

Dims Argument::asDims(int64_t rank) const {
  Dims dims;
  for (Argument element : asElements()) {
    int64_t dim = element.asDim(rank);
    if (llvm::is_contained(dims, dim))
      expected("without repeats");
    else if (rank > 0)
      dims.push_back(dim);
  }
  return dims;
}

Argument Call::operator()(size_t position, StringRef name) const {
  for (auto [index, argument] : llvm::enumerate(arguments)) {
    auto keyword = dyn_cast_or_null<trace::KeywordAttr>(argument.expr);
    if (keyword ? keyword.getName() == name : index == position)
      return {builder, keyword ? &argument.elements[0] : &argument, name};
  }
  return {builder, nullptr, name};
}

Type Call::getResultDType(Type fallback) const {
  Type type =
      resultTypes.size() == 1 ? getElementTypeOrSelf(resultTypes[0]) : nullptr;
  return isa_and_nonnull<IntegerType, FloatType, ComplexType>(type) ? type
                                                                    : fallback;
}

Type Call::getCreatedDType(Type fallback) const {
  if (Type declared = getResultDType())
    return declared;
  Argument dtype = (*this)(kKeyword, "dtype");
  return dtype.isNone() ? fallback : dtype.asDType();
}

Object Call::fail(const Twine &reason) const {
  builder.fail(reason);
  return {};
}

Object Call::makeTuple(std::vector<Object> elements) const {
  return Object::getSequence(builder.getContext(), std::move(elements));
}
