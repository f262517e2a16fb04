//===- PythonTypes.cpp - Types as a trace sees them -----------------------===//

#include "Dialect/Trace/IR/PythonTypes.h"
#include "Dialect/Trace/IR/Expressions.h"
#include "Dialect/Trace/IR/Variables.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "sonde/Dialect/Trace/IR/TraceOps.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace sonde::trace {

namespace {
struct DType {
  StringLiteral name;
  Type (*get)(MLIRContext *);
};
} // namespace

template <typename T>
static Type getFloat(MLIRContext *context) {
  return T::get(context);
}

template <typename T>
static Type getComplex(MLIRContext *context) {
  return ComplexType::get(T::get(context));
}

template <unsigned Width,
          IntegerType::SignednessSemantics Sign = IntegerType::Signless>
static Type getInteger(MLIRContext *context) {
  return IntegerType::get(context, Width, Sign);
}

/// Where a type has two names, the first is printed.
static constexpr DType kDTypes[] = {
    {"f32", getFloat<Float32Type>},
    {"bf16", getFloat<BFloat16Type>},
    {"f16", getFloat<Float16Type>},
    {"f64", getFloat<Float64Type>},
    {"b8", getInteger<1>},
    {"i64", getInteger<64>},
    {"i32", getInteger<32>},
    {"i16", getInteger<16>},
    {"i8", getInteger<8>},
    {"ui8", getInteger<8, IntegerType::Unsigned>},
    {"ui16", getInteger<16, IntegerType::Unsigned>},
    {"ui32", getInteger<32, IntegerType::Unsigned>},
    {"ui64", getInteger<64, IntegerType::Unsigned>},
    {"c32", getComplex<Float16Type>},
    {"c64", getComplex<Float32Type>},
    {"c128", getComplex<Float64Type>},
    {"f8_e4m3fn", getFloat<Float8E4M3FNType>},
    {"f8_e4m3fnuz", getFloat<Float8E4M3FNUZType>},
    {"f8_e5m2", getFloat<Float8E5M2Type>},
    {"f8_e5m2fnuz", getFloat<Float8E5M2FNUZType>},
    {"f8_e8m0fnu", getFloat<Float8E8M0FNUType>},
    {"f4_e2m1fn_x2", getFloat<Float4E2M1FNType>},
    {"f4.0_e2m1fn_x2", getFloat<Float4E2M1FNType>},
};

Type lookupDType(MLIRContext *context, StringRef name) {
  for (const DType &dtype : kDTypes)
    if (dtype.name == name)
      return dtype.get(context);
  return nullptr;
}

static void printDType(raw_ostream &os, Type type) {
  for (const DType &dtype : kDTypes) {
    if (dtype.get(type.getContext()) == type) {
      os << dtype.name;
      return;
    }
  }
  os << type;
}

static void printArray(raw_ostream &os, ShapedType type) {
  if (DeviceAttr device = DeviceAttr::lookup(type))
    os << device.getName().getValue() << ' ';
  printDType(os, type.getElementType());
  if (!type.hasRank()) {
    os << "[*]";
    return;
  }
  os << '[';
  llvm::interleaveComma(type.getShape(), os, [&](int64_t size) {
    if (ShapedType::isDynamic(size))
      os << '?';
    else
      os << size;
  });
  os << ']';
}

std::string describeType(Type type) {
  if (isa<AnyType>(type))
    return "unknown";
  if (isa<PyNoneType, NoneType>(type))
    return "None";
  if (isa<CollectionType, TupleType>(type))
    return "Collection";
  if (type.isInteger(1))
    return "bool ?";
  if (type.isIntOrIndex())
    return "int ?";
  if (isa<FloatType>(type))
    return "float ?";
  if (isa<ComplexType>(type))
    return "complex ?";
  std::string text;
  llvm::raw_string_ostream os(text);
  if (isa<TensorType, BaseMemRefType>(type))
    printArray(os, cast<ShapedType>(type));
  else
    os << type;
  return text;
}

std::string describeVariable(VariableAttr variable, Type type) {
  if (variable && variable.getTypeText())
    return variable.getTypeText().str();
  return describeType(type);
}

std::string describeValue(Value value) {
  Attribute constant;
  if (auto literal = value.getDefiningOp<LiteralOp>())
    constant = literal.getExpr();
  else
    matchPattern(value, m_Constant(&constant));

  if (auto flag = dyn_cast_or_null<BoolAttr>(constant))
    return flag.getValue() ? "bool True" : "bool False";
  if (auto integer = dyn_cast_or_null<IntegerAttr>(constant))
    return "int " + llvm::toString(integer.getValue(), 10,
                                   !integer.getType().isUnsignedInteger());
  if (auto real = dyn_cast_or_null<FloatAttr>(constant))
    return "float " + formatFloat(real.getValueAsDouble());
  if (isa_and_nonnull<StringAttr>(constant))
    return "str";
  return describeVariable(getVariable(value), value.getType());
}

bool typesAgree(Type lhs, Type rhs) {
  if (lhs == rhs || isa<AnyType>(lhs) || isa<AnyType>(rhs))
    return true;
  auto lhsTuple = dyn_cast<TupleType>(lhs);
  auto rhsTuple = dyn_cast<TupleType>(rhs);
  if (lhsTuple && rhsTuple)
    return llvm::equal(lhsTuple.getTypes(), rhsTuple.getTypes(), typesAgree);
  if (lhsTuple || rhsTuple)
    return isa<CollectionType>(lhs) || isa<CollectionType>(rhs);

  if (!(isa<TensorType>(lhs) && isa<TensorType>(rhs)) &&
      !(isa<BaseMemRefType>(lhs) && isa<BaseMemRefType>(rhs)))
    return false;
  DeviceAttr lhsDevice = DeviceAttr::lookup(lhs);
  DeviceAttr rhsDevice = DeviceAttr::lookup(rhs);
  return (!lhsDevice || !rhsDevice || lhsDevice == rhsDevice) &&
         getElementTypeOrSelf(lhs) == getElementTypeOrSelf(rhs) &&
         succeeded(verifyCompatibleShape(lhs, rhs));
}

} // namespace sonde::trace
