//===- Passes.h - C API for Sonde's passes ------------------------*- C -*-===//
//
// Each pass has a `mlirCreate` and a `mlirRegister` function, such as
// `mlirCreateSondeInsertDebugPass`. To give a pass options, register it and use
// `mlirParsePassPipeline`. `mlirRegisterSondePasses` registers them all, and
// the pipelines too.
//
//===----------------------------------------------------------------------===//

#ifndef SONDE_C_PASSES_H
#define SONDE_C_PASSES_H

#include "mlir-c/Pass.h"

#include "sonde-c/Passes.h.inc"

#endif // SONDE_C_PASSES_H
