//===- Registration.cpp - Registers all of Sonde with a host --------------===//

#include "sonde/Pipelines/Registration.h"
#include "sonde/Conversion/Passes.h"
#include "sonde/Dialect/Trace/IR/TraceDialect.h"
#include "sonde/Dialect/Trace/Transforms/BufferizableOpInterfaceImpl.h"
#include "sonde/Dialect/Trace/Transforms/Passes.h"

void sonde::registerDialects(mlir::DialectRegistry &registry) {
  registry.insert<trace::TraceDialect>();
  trace::registerBufferizableOpInterfaceExternalModels(registry);
}

void sonde::registerPasses() {
  trace::registerTracePasses();
  registerSondeConversionPasses();
}
