//===- Registration.cpp - Registers all of Sonde with a host --------------===//

#include "sonde/Pipelines/Registration.h"
#include "Conversion/Common/Passes.h"
#include "Conversion/Cpu/Passes.h"
#include "Conversion/Gpu/Passes.h"
#include "sonde/Conversion/Passes.h"
#include "sonde/Dialect/Trace/IR/TraceDialect.h"
#include "sonde/Dialect/Trace/Transforms/BufferizableOpInterfaceImpl.h"
#include "sonde/Dialect/Trace/Transforms/Passes.h"
#include "sonde/Pipelines/Pipelines.h"

namespace sonde::codegen {
#define GEN_PASS_REGISTRATION
#include "Conversion/Common/Passes.h.inc"
} // namespace sonde::codegen

namespace sonde::cpu {
#define GEN_PASS_REGISTRATION
#include "Conversion/Cpu/Passes.h.inc"
} // namespace sonde::cpu

namespace sonde::device {
#define GEN_PASS_REGISTRATION
#include "Conversion/Gpu/Passes.h.inc"
} // namespace sonde::device

void sonde::registerDialects(mlir::DialectRegistry &registry) {
  registry.insert<trace::TraceDialect>();
  trace::registerBufferizableOpInterfaceExternalModels(registry);
}

void sonde::registerPasses() {
  trace::registerTracePasses();
  registerSondeConversionPasses();
  codegen::registerCommonStepPasses();
  cpu::registerCpuStepPasses();
  device::registerGpuStepPasses();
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
