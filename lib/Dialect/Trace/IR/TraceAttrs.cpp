//===- TraceAttrs.cpp - Attributes of the trace dialect -------------------===//

#include "sonde/Dialect/Trace/IR/TraceAttrs.h"
#include "Dialect/Trace/IR/Assembly.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "sonde/Dialect/Trace/IR/TraceDialect.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sonde::trace;

#include "sonde/Dialect/Trace/IR/TraceEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "sonde/Dialect/Trace/IR/TraceAttrs.cpp.inc"

void TraceDialect::registerAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "sonde/Dialect/Trace/IR/TraceAttrs.cpp.inc"
      >();
}

LogicalResult DeviceAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 StringAttr name) {
  if (name.empty())
    return emitError() << "expected the name of a device";
  return success();
}

DeviceAttr DeviceAttr::lookup(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor ? dyn_cast_or_null<DeviceAttr>(tensor.getEncoding()) : nullptr;
}

bool DeviceAttr::isAccelerator() const {
  StringRef kind = getName().getValue().split(':').first;
  return kind != "cpu" && kind != "meta";
}

Attribute VariableAttr::parse(AsmParser &parser, Type) {
  VariableAttr variable;
  if (parser.parseLess() || parseVariable(parser, variable) ||
      parser.parseGreater())
    return {};
  return variable;
}

void VariableAttr::print(AsmPrinter &printer) const {
  printer << '<';
  printVariable(printer, nullptr, *this);
  printer << '>';
}

LogicalResult DictAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                               ArrayAttr items) {
  if (items.size() % 2 != 0)
    return emitError() << "expected a value for each key, but got "
                       << items.size() << " items";
  return success();
}
