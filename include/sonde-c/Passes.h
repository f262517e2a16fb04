//===- Passes.h - C API for Sonde's passes ------------------------*- C -*-===//
//
// Each pass has a `mlirCreate` and a `mlirRegister` function, such as
// `mlirCreateTraceInsertDebugPass`. To give a pass options, register it and use
// `mlirParsePassPipeline`.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_C_PASSES_H
#define SONDE_C_PASSES_H

#include "mlir-c/Pass.h"

#include "sonde/Conversion/Passes.capi.h.inc"
#include "sonde/Dialect/Trace/Transforms/Passes.capi.h.inc"

#ifdef __cplusplus
extern "C" {
#endif

/// Makes every pass and pipeline available by name.
MLIR_CAPI_EXPORTED void sondeRegisterPasses(void);

#ifdef __cplusplus
}
#endif

#endif // SONDE_C_PASSES_H
