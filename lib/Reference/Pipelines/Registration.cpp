//===- Registration.cpp - Registers the pipelines -------------------------===//

#include "Reference/Pipelines/Registration.h"
#include "Reference/Codegen/Cpu/Passes.h"
#include "Reference/Codegen/Nvptx/Passes.h"
#include "Reference/Codegen/Passes.h"
#include "sonde/Pipelines/Pipelines.h"
#include <mutex>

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

/// As `PassPipelineRegistration`, which would abort where the pipeline is
/// nested.
template <typename Options>
static void registerOnModules(llvm::StringRef name, llvm::StringRef description,
                              void (*build)(mlir::OpPassManager &,
                                            const Options &)) {
  mlir::registerPassPipeline(
      name, description,
      [=](mlir::OpPassManager &manager, llvm::StringRef text,
          llvm::function_ref<mlir::LogicalResult(const llvm::Twine &)> refuse) {
        if (manager.getOpName().value_or("builtin.module") != "builtin.module")
          return refuse("'" + name + "' runs only on a module\n");
        Options options;
        if (mlir::failed(options.parseFromString(text)))
          return mlir::failure();
        build(manager, options);
        return mlir::success();
      },
      [](llvm::function_ref<void(const mlir::detail::PassOptions &)> visit) {
        visit(Options());
      });
}

void sonde::pipelines::registerPipelines() {
  codegen::registerCommonStepPasses();
  cpu::registerCpuStepPasses();
  nvptx::registerGpuStepPasses();
  // Unlike a pass, a pipeline may be registered only once.
  static std::once_flag once;
  std::call_once(once, [] {
    registerOnModules(
        "trace-cpu-pipeline",
        "Lower traces and upstream dialects, with any probes, to LLVM for the "
        "CPU",
        buildCpuPipeline);
    registerOnModules("trace-gpu-pipeline",
                      "Check for host syncs, then lower to PTX and the LLVM "
                      "code that launches "
                      "it",
                      buildGpuPipeline);
  });
}
