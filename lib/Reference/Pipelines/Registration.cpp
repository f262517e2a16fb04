//===- Registration.cpp - Registers the pipelines -------------------------===//

#include "Reference/Pipelines/Registration.h"
#include "Reference/Codegen/Cpu/Passes.h"
#include "Reference/Codegen/Nvptx/Passes.h"
#include "Reference/Codegen/Passes.h"
#include "sonde/Pipelines/Pipelines.h"

namespace sonde::codegen {
#define GEN_PASS_REGISTRATION
#include "Reference/Codegen/Passes.h.inc"
} // namespace sonde::codegen

namespace sonde::cpu {
#define GEN_PASS_REGISTRATION
#include "Reference/Codegen/Cpu/Passes.h.inc"
} // namespace sonde::cpu

namespace sonde::nvptx {
#define GEN_PASS_REGISTRATION
#include "Reference/Codegen/Nvptx/Passes.h.inc"
} // namespace sonde::nvptx

void sonde::pipelines::registerPipelines() {
  codegen::registerCommonStepPasses();
  cpu::registerCpuStepPasses();
  nvptx::registerGpuStepPasses();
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
