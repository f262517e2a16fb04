//===- Dialect.cpp - C API for the trace dialect --------------------------===//

#include "sonde-c/Dialect.h"
#include "mlir/CAPI/Registration.h"
#include "mlir/IR/Diagnostics.h"
#include "sonde/Dialect/Trace/IR/TraceAttrs.h"
#include "sonde/Dialect/Trace/IR/TraceDialect.h"
#include "sonde/Dialect/Trace/IR/TraceTypes.h"
#include "sonde/Pipelines/Registration.h"

using namespace mlir;
using namespace sonde::trace;

MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Trace, trace, TraceDialect)

void sondeRegisterDialects(MlirDialectRegistry registry) {
  sonde::registerDialects(*unwrap(registry));
}

bool sondeTypeIsATraceCollection(MlirType type) {
  return isa<CollectionType>(unwrap(type));
}

MlirType sondeTraceCollectionTypeGet(MlirContext context) {
  return wrap(CollectionType::get(unwrap(context)));
}

bool sondeTypeIsATraceNone(MlirType type) {
  return isa<PyNoneType>(unwrap(type));
}

MlirType sondeTraceNoneTypeGet(MlirContext context) {
  return wrap(PyNoneType::get(unwrap(context)));
}

bool sondeTypeIsATraceAny(MlirType type) { return isa<AnyType>(unwrap(type)); }

MlirType sondeTraceAnyTypeGet(MlirContext context) {
  return wrap(AnyType::get(unwrap(context)));
}

bool sondeAttributeIsATraceDevice(MlirAttribute attr) {
  return isa<DeviceAttr>(unwrap(attr));
}

MlirAttribute sondeTraceDeviceAttrGetChecked(MlirLocation loc,
                                             MlirStringRef name) {
  MLIRContext *context = unwrap(loc).getContext();
  return wrap(DeviceAttr::getChecked([&] { return emitError(unwrap(loc)); },
                                     context,
                                     StringAttr::get(context, unwrap(name))));
}

MlirStringRef sondeTraceDeviceAttrGetName(MlirAttribute attr) {
  return wrap(cast<DeviceAttr>(unwrap(attr)).getName().getValue());
}
