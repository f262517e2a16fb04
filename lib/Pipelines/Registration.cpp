//===- Registration.cpp - Registers all of Sonde with a host --------------===//

#include "sonde/Pipelines/Registration.h"
#include "sonde/Conversion/Passes.h"
#include "sonde/Dialect/Trace/IR/TraceDialect.h"
#include "sonde/Dialect/Trace/Transforms/BufferizableOpInterfaceImpl.h"
#include "sonde/Dialect/Trace/Transforms/Passes.h"
#include "sonde/Pipelines/Pipelines.h"

void sonde::registerDialects(mlir::DialectRegistry &registry) {
  registry.insert<trace::TraceDialect>();
  trace::registerBufferizableOpInterfaceExternalModels(registry);
}

void sonde::registerPasses() {
  trace::registerTracePasses();
  registerSondeConversionPasses();
  // Unlike a pass, a pipeline may be registered only once.
  static mlir::PassPipelineRegistration<CpuPipelineOptions> cpuPipeline(
      "trace-cpu-pipeline",
      "Lower traces and upstream dialects, with any probes, to LLVM for the "
      "CPU",
      buildCpuPipeline);
  static mlir::PassPipelineRegistration<GpuPipelineOptions> gpuPipeline(
      "trace-gpu-pipeline",
      "Check for host syncs, then lower to PTX and the LLVM code that launches "
      "it",
      buildGpuPipeline);
}
