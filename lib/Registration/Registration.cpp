//===- Registration.cpp - Registers the dialect and the passes ------------===//

#include "sonde/Pipelines/Registration.h"
#include "sonde/Conversion/Passes.h"
#include "sonde/Dialect/Trace/IR/TraceDialect.h"
#include "sonde/Dialect/Trace/Transforms/BufferizableOpInterfaceImpl.h"
#include "sonde/Dialect/Trace/Transforms/Passes.h"

#ifndef SONDE_PASSES_ONLY
#include "Reference/Pipelines/Registration.h"
#endif

void sonde::registerDialects(mlir::DialectRegistry &registry) {
  registry.insert<trace::TraceDialect>();
  trace::registerBufferizableOpInterfaceExternalModels(registry);
}

void sonde::registerPasses() {
  trace::registerTracePasses();
  registerSondeConversionPasses();
#ifndef SONDE_PASSES_ONLY
  pipelines::registerPipelines();
#endif
}
