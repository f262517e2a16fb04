//===- Passes.cpp - C API for Sonde's passes ------------------------------===//

#include "sonde-c/Passes.h"
#include "mlir/CAPI/Pass.h"
#include "sonde/Conversion/Passes.h"
#include "sonde/Dialect/Trace/Transforms/Passes.h"
#include "sonde/Pipelines/Registration.h"

using namespace sonde;
using namespace sonde::trace;

static void registerSondePasses() { registerPasses(); }

#include "sonde-c/Passes.cpp.inc"
