//===- TraceDialect.cpp - The trace dialect -------------------------------===//

#include "sonde/Dialect/Trace/IR/TraceDialect.h"
#include "Dialect/Trace/IR/Recording.h"
#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Transforms/InliningUtils.h"
#include "sonde/Dialect/Trace/IR/TraceInterfaces.h"
#include "sonde/Dialect/Trace/IR/TraceOps.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace sonde::trace;

#include "sonde/Dialect/Trace/IR/TraceDialect.cpp.inc"

namespace {
struct TraceAsmInterface : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  /// Prints devices as `#cpu` and `#cuda`, as one stands in every tensor type.
  AliasResult getAlias(Attribute attr, raw_ostream &os) const final {
    auto device = dyn_cast<DeviceAttr>(attr);
    StringRef name = device ? device.getName().getValue() : "";
    StringRef kind = name.take_while(llvm::isAlpha);
    if (kind.empty())
      return AliasResult::NoAlias;
    os << kind;
    if (StringRef index = name.split(':').second;
        !index.empty() && index != "0")
      os << '_' << index.take_while(llvm::isDigit);
    return AliasResult::OverridableAlias;
  }
};

struct TraceInlinerInterface : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final {
    return true;
  }

  bool isLegalToInline(Region *, Region *source, bool,
                       IRMapping &) const final {
    return source->hasOneBlock();
  }
};
} // namespace

void TraceDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "sonde/Dialect/Trace/IR/TraceOps.cpp.inc"
      >();
  registerAttributes();
  registerTypes();
  registerBytecodeInterface();
  addInterfaces<TraceAsmInterface, TraceInlinerInterface>();
  declarePromisedInterface<bufferization::BufferizableOpInterface, DebugOp>();
}

template <typename AttrT>
static LogicalResult verifyKind(Operation *op, NamedAttribute attr,
                                StringRef kind) {
  if (isa<AttrT>(attr.getValue()))
    return success();
  return op->emitError() << "'" << attr.getName().getValue() << "' must be "
                         << kind << ", but got " << attr.getValue();
}

static LogicalResult emitUnknownAttribute(Operation *op, NamedAttribute attr) {
  return op->emitError() << "unknown attribute '" << attr.getName().getValue()
                         << "'";
}

static LogicalResult verifyPlacement(Operation *op, NamedAttribute attr) {
  auto text = dyn_cast<StringAttr>(attr.getValue());
  if (text && symbolizePlacement(text))
    return success();
  return op->emitError() << "'" << attr.getName().getValue()
                         << R"(' must be "host" or "device", but got )"
                         << attr.getValue();
}

LogicalResult TraceDialect::verifyOperationAttribute(Operation *op,
                                                     NamedAttribute attr) {
  StringAttr name = attr.getName();
  if (name == kPlacementAttrName)
    return verifyPlacement(op, attr);
  if (name == kInferredPlacementAttrName) {
    auto entries = dyn_cast<ArrayAttr>(attr.getValue());
    if (!entries || entries.size() != op->getNumResults())
      return op->emitError() << "'" << name.getValue()
                             << "' must have one entry for each result";
    return success(llvm::all_of(entries, [&](Attribute entry) {
      return succeeded(verifyPlacement(op, NamedAttribute(name, entry)));
    }));
  }
  if (name == kAllowSyncAttrName || name == kNotJudgedAttrName)
    return verifyKind<StringAttr>(op, attr, "the reason, as a string");
  if (name == kCountAttrName)
    return verifyKind<IntegerAttr>(op, attr, "an integer");
  if (name == kRepeatedAttrName || name == kEachStepAttrName ||
      name == kAssumedAttrName)
    return verifyKind<UnitAttr>(op, attr, "a unit attribute");

  bool isText = name == getPreambleAttrHelper().getName() ||
                name == getDefNameAttrHelper().getName();
  bool isFlag = name == getBareReturnAttrHelper().getName() ||
                name == getTallUnpacksAttrHelper().getName();
  if (!isText && !isFlag && name != getForwardAttrHelper().getName())
    return emitUnknownAttribute(op, attr);
  auto function = dyn_cast<FunctionOpInterface>(op);
  if (!function)
    return op->emitError() << "'" << name.getValue()
                           << "' must be on a function";
  if (isText)
    return verifyKind<StringAttr>(op, attr, "a string");
  if (isFlag)
    return verifyKind<UnitAttr>(op, attr, "a unit attribute");

  if (function.getNumArguments() != 2)
    return op->emitError("a function with 'trace.forward' must take the saved "
                         "values and the cotangents");
  auto forward = dyn_cast<FlatSymbolRefAttr>(attr.getValue());
  if (!forward ||
      !SymbolTable::lookupNearestSymbolFrom<FunctionOpInterface>(op, forward))
    return op->emitError() << "'trace.forward' must name a function, but got "
                           << attr.getValue();
  return success();
}

LogicalResult TraceDialect::verifyRegionArgAttribute(Operation *op, unsigned,
                                                     unsigned,
                                                     NamedAttribute attr) {
  if (attr.getName() == kVariableAttrName)
    return verifyKind<VariableAttr>(op, attr, "a #trace.variable");
  if (attr.getName() == kParameterAttrName)
    return verifyKind<StringAttr>(op, attr, "a string");
  if (attr.getName() == kPlacementAttrName ||
      attr.getName() == kInferredPlacementAttrName)
    return verifyPlacement(op, attr);
  return emitUnknownAttribute(op, attr);
}

LogicalResult TraceDialect::verifyRegionResultAttribute(Operation *op, unsigned,
                                                        unsigned,
                                                        NamedAttribute attr) {
  if (attr.getName() == kPlacementAttrName)
    return verifyPlacement(op, attr);
  return emitUnknownAttribute(op, attr);
}
