//===- GpuPipeline.cpp - Lowers programs to PTX and LLVM ------------------===//

#include "Analysis/HostSync/HostSyncFlags.h"
#include "Reference/Codegen/Nvptx/Passes.h"
#include "Reference/Codegen/Passes.h"
#include "Reference/Pipelines/Stages.h"
#include "mlir/Conversion/GPUCommon/GPUCommonPass.h"
#include "mlir/Conversion/MathToFuncs/MathToFuncs.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/SCF/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"
#include "sonde/Conversion/Passes.h"
#include "sonde/Dialect/Trace/Transforms/Passes.h"
#include "sonde/Pipelines/Pipelines.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::host_sync;
using namespace sonde::pipelines;
namespace cl = llvm::cl;

GpuPipelineOptions::GpuPipelineOptions()
    : level(*this, "level", cl::desc("What to do about a host sync"),
            cl::init(SyncLevel::Off), getSyncLevelValues()),
      seed(*this, "seed", cl::desc("The seed of a trace's random ops"),
           cl::init(0)),
      probes(*this, "probes", cl::desc("Probe every op that has no probe"),
             cl::init(false)),
      manifest(*this, "manifest",
               cl::desc("A file for the manifest of the probes' table")),
      chip(*this, "chip", cl::desc("The oldest GPU to run on"),
           cl::init("sm_75")),
      ptx(*this, "ptx",
          cl::desc("The version of PTX, as in 80; 0 is the chip's first"),
          cl::init(0)),
      toolkit(
          *this, "toolkit",
          cl::desc("The CUDA folder with libdevice, in place of $CUDA_HOME")) {}

static void addLoweringToLaunches(OpPassManager &passes) {
  passes.addPass(createForallToForLoopPass());
  // Loops still hand their buffers on from step to step.
  passes.addPass(createCanonicalizerPass());
  passes.addPass(codegen::createInsertChecksPass({/*forGpu=*/true}));
  passes.addPass(createConvertMathToFuncs());
  passes.addPass(nvptx::createMapToThreadsPass());
  passes.addPass(nvptx::createMergeLaunchesPass());
  passes.addPass(createGpuKernelOutliningPass());
  passes.addPass(createCSEPass());
  passes.addPass(nvptx::createUseStreamPass());
}

void sonde::buildGpuPipeline(OpPassManager &passes,
                             const GpuPipelineOptions &options) {
  trace::CheckHostSyncPassOptions check;
  check.level = options.level;
  passes.addPass(trace::createCheckHostSyncPass(check));
  trace::InsertDebugPassOptions insertion;
  insertion.outermost = trace::WholeLoops::Parallel;
  if (options.probes)
    passes.addPass(trace::createInsertDebugPass(insertion));
  passes.addPass(createConvertTraceToLinalgPass({options.seed}));
  LowerDebugPassOptions lowering;
  lowering.to = DebugLowering::Results;
  lowering.manifest = options.manifest;
  passes.addPass(createLowerDebugPass(lowering));

  addLoweringToLinalg(passes, Target::Gpu);
  passes.addPass(nvptx::createExpandConstructorsPass());
  passes.addPass(nvptx::createMarkTransfersPass());
  addLoweringToBuffers(passes, Target::Gpu);
  addLoweringToLaunches(passes);
  addLoweringToScalars(passes);
  passes.addPass(createSCFToControlFlowPass());
  passes.addPass(
      nvptx::createEmitPtxPass({options.chip, options.ptx, options.toolkit}));
  passes.addPass(codegen::createLowerMathPass());
  passes.addPass(createGpuToLLVMConversionPass());
  passes.addPass(createReconcileUnrealizedCastsPass());
  passes.addPass(codegen::createVerifyLoweredPass({/*forGpu=*/true}));
}
