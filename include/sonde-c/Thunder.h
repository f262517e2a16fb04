//===- Thunder.h - C API for Thunder's printed traces -------------*- C -*-===//

#ifndef SONDE_C_THUNDER_H
#define SONDE_C_THUNDER_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Reads the traces in `text`, whose locations will name `fileName`. The caller
/// owns the module. It is null after an error has been emitted.
MLIR_CAPI_EXPORTED MlirModule sondeImportThunder(MlirContext context,
                                                 MlirStringRef text,
                                                 MlirStringRef fileName);

/// Prints each function of `module` as a trace, in pieces.
MLIR_CAPI_EXPORTED MlirLogicalResult sondeExportThunder(
    MlirModule module, MlirStringCallback callback, void *userData);

#ifdef __cplusplus
}
#endif

#endif // SONDE_C_THUNDER_H
