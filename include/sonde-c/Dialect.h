//===- Dialect.h - C API for the trace dialect --------------------*- C -*-===//

#ifndef SONDE_C_DIALECT_H
#define SONDE_C_DIALECT_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Trace, trace);

/// Adds the trace dialect and its external models to `registry`.
MLIR_CAPI_EXPORTED void sondeRegisterDialects(MlirDialectRegistry registry);

// The dialect has to be loaded before one of its types or attributes is made.

MLIR_CAPI_EXPORTED bool sondeTypeIsATraceCollection(MlirType type);
MLIR_CAPI_EXPORTED MlirType sondeTraceCollectionTypeGet(MlirContext context);

MLIR_CAPI_EXPORTED bool sondeTypeIsATraceNone(MlirType type);
MLIR_CAPI_EXPORTED MlirType sondeTraceNoneTypeGet(MlirContext context);

MLIR_CAPI_EXPORTED bool sondeTypeIsATraceAny(MlirType type);
MLIR_CAPI_EXPORTED MlirType sondeTraceAnyTypeGet(MlirContext context);

MLIR_CAPI_EXPORTED bool sondeAttributeIsATraceDevice(MlirAttribute attr);
/// Returns null after emitting an error if `name` is not that of a device.
MLIR_CAPI_EXPORTED MlirAttribute
sondeTraceDeviceAttrGetChecked(MlirLocation loc, MlirStringRef name);
/// The context owns the text.
MLIR_CAPI_EXPORTED MlirStringRef
sondeTraceDeviceAttrGetName(MlirAttribute attr);

#ifdef __cplusplus
}
#endif

#endif // SONDE_C_DIALECT_H
