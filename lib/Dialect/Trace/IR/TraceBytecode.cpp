//===- TraceBytecode.cpp - Bytecode of the trace dialect ------------------===//
//
// Stored files depend on every code and field order here, and on the order of
// each op's properties. Append codes. For any other change, raise the version
// and keep reading the old form.
//
//===----------------------------------------------------------------------===//

#include "mlir/Bytecode/BytecodeImplementation.h"
#include "sonde/Dialect/Trace/IR/TraceAttrs.h"
#include "sonde/Dialect/Trace/IR/TraceDialect.h"
#include "sonde/Dialect/Trace/IR/TraceTypes.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace sonde::trace {
namespace {

constexpr uint64_t kCurrentVersion = 1;

enum TypeCode : uint8_t { kCollection = 0, kNone = 1, kAny = 2 };

enum AttrCode : uint8_t {
  kPhase = 0,
  kSequenceKind = 1,
  kDevice = 2,
  kVariable = 3,
  kValue = 4,
  kName = 5,
  kTuple = 6,
  kDict = 7,
  kCall = 8,
  kKeyword = 9,
};

/// Reads an attribute whose parameters are all attributes.
template <typename AttrT, typename... Fields>
Attribute readFields(DialectBytecodeReader &reader) {
  std::tuple<Fields...> values;
  return std::apply(
      [&](Fields &...fields) -> Attribute {
        if ((failed(reader.readAttribute(fields)) || ...))
          return nullptr;
        if constexpr (llvm::is_one_of<AttrT, DeviceAttr, DictAttr>::value)
          return AttrT::getChecked([&] { return reader.emitError(); },
                                   reader.getContext(), fields...);
        else
          return AttrT::get(reader.getContext(), fields...);
      },
      values);
}

template <typename EnumT>
std::optional<EnumT> readEnum(DialectBytecodeReader &reader,
                              std::optional<EnumT> (*symbolize)(uint32_t)) {
  uint64_t number;
  if (failed(reader.readVarInt(number)))
    return std::nullopt;
  std::optional<EnumT> value =
      llvm::isUInt<32>(number) ? symbolize(number) : std::nullopt;
  if (!value)
    reader.emitError() << "unknown enum case " << number;
  return value;
}

Attribute readVariable(DialectBytecodeReader &reader) {
  StringAttr name, typeText;
  if (failed(reader.readAttribute(name)) ||
      failed(reader.readOptionalAttribute(typeText)))
    return nullptr;
  std::optional<Notation> notation = readEnum(reader, symbolizeNotation);
  if (!notation)
    return nullptr;
  return VariableAttr::get(reader.getContext(), name, typeText, *notation);
}

struct TraceBytecodeInterface : BytecodeDialectInterface {
  explicit TraceBytecodeInterface(Dialect *dialect)
      : BytecodeDialectInterface(dialect) {}

  void writeVersion(DialectBytecodeWriter &writer) const final {
    writer.writeVarInt(kCurrentVersion);
  }

  std::unique_ptr<DialectVersion>
  readVersion(DialectBytecodeReader &reader) const final {
    uint64_t version;
    if (failed(reader.readVarInt(version)))
      return nullptr;
    if (version > kCurrentVersion) {
      reader.emitError() << "the file holds version " << version
                         << " of the trace dialect, but this Sonde reads up to "
                         << "version " << kCurrentVersion << "; upgrade Sonde";
      return nullptr;
    }
    return std::make_unique<DialectVersion>();
  }

  LogicalResult writeType(Type type,
                          DialectBytecodeWriter &writer) const final {
    writer.writeVarInt(TypeSwitch<Type, TypeCode>(type)
                           .Case([](CollectionType) { return kCollection; })
                           .Case([](PyNoneType) { return kNone; })
                           .Case([](AnyType) { return kAny; }));
    return success();
  }

  Type readType(DialectBytecodeReader &reader) const final {
    uint64_t code;
    if (failed(reader.readVarInt(code)))
      return nullptr;
    switch (code) {
    case kCollection:
      return CollectionType::get(getContext());
    case kNone:
      return PyNoneType::get(getContext());
    case kAny:
      return AnyType::get(getContext());
    default:
      reader.emitError() << "unknown trace type code " << code;
      return nullptr;
    }
  }

  LogicalResult writeAttribute(Attribute attribute,
                               DialectBytecodeWriter &writer) const final {
    auto write = [&](AttrCode code, auto... fields) {
      writer.writeVarInt(code);
      (writer.writeAttribute(fields), ...);
    };
    auto writeEnum = [&](auto value) {
      writer.writeVarInt(llvm::to_underlying(value));
    };
    TypeSwitch<Attribute>(attribute)
        .Case([&](PhaseAttr attr) {
          write(kPhase);
          writeEnum(attr.getValue());
        })
        .Case([&](SequenceKindAttr attr) {
          write(kSequenceKind);
          writeEnum(attr.getValue());
        })
        .Case([&](VariableAttr attr) {
          write(kVariable, attr.getName());
          writer.writeOptionalAttribute(attr.getTypeText());
          writeEnum(attr.getNotation());
        })
        .Case([&](DeviceAttr attr) { write(kDevice, attr.getName()); })
        .Case([&](ValueAttr) { write(kValue); })
        .Case([&](NameAttr attr) { write(kName, attr.getName()); })
        .Case([&](TupleAttr attr) { write(kTuple, attr.getElements()); })
        .Case([&](DictAttr attr) { write(kDict, attr.getItems()); })
        .Case([&](CallAttr attr) {
          write(kCall, attr.getCallee(), attr.getArguments());
        })
        .Case([&](KeywordAttr attr) {
          write(kKeyword, attr.getName(), attr.getValue());
        })
        .Default([](Attribute) {
          llvm_unreachable("every trace attribute has a code");
        });
    return success();
  }

  Attribute readAttribute(DialectBytecodeReader &reader) const final {
    uint64_t code;
    if (failed(reader.readVarInt(code)))
      return nullptr;
    switch (code) {
    case kPhase:
      if (auto phase = readEnum(reader, symbolizePhase))
        return PhaseAttr::get(getContext(), *phase);
      return nullptr;
    case kSequenceKind:
      if (auto kind = readEnum(reader, symbolizeSequenceKind))
        return SequenceKindAttr::get(getContext(), *kind);
      return nullptr;
    case kDevice:
      return readFields<DeviceAttr, StringAttr>(reader);
    case kVariable:
      return readVariable(reader);
    case kValue:
      return ValueAttr::get(getContext());
    case kName:
      return readFields<NameAttr, StringAttr>(reader);
    case kTuple:
      return readFields<TupleAttr, ArrayAttr>(reader);
    case kDict:
      return readFields<DictAttr, ArrayAttr>(reader);
    case kCall:
      return readFields<CallAttr, StringAttr, ArrayAttr>(reader);
    case kKeyword:
      return readFields<KeywordAttr, StringAttr, Attribute>(reader);
    default:
      reader.emitError() << "unknown trace attribute code " << code;
      return nullptr;
    }
  }
};

} // namespace

void TraceDialect::registerBytecodeInterface() {
  addInterfaces<TraceBytecodeInterface>();
}

} // namespace sonde::trace
