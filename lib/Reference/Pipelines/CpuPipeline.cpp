//===- CpuPipeline.cpp - Lowers programs to LLVM for the CPU --------------===//

#include "Analysis/HostSync/HostSyncFlags.h"
#include "Reference/Codegen/Cpu/Passes.h"
#include "Reference/Codegen/Passes.h"
#include "Reference/Pipelines/Stages.h"
#include "mlir/Conversion/ConvertToLLVM/ToLLVMPass.h"
#include "mlir/Conversion/MathToFuncs/MathToFuncs.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVMPass.h"
#include "sonde/Conversion/Passes.h"
#include "sonde/Dialect/Trace/Transforms/Passes.h"
#include "sonde/Pipelines/Pipelines.h"

using namespace mlir;
using namespace sonde;
using namespace sonde::host_sync;
using namespace sonde::pipelines;

CpuPipelineOptions::CpuPipelineOptions()
    : level(*this, "level", llvm::cl::desc("What to do about a host sync"),
            llvm::cl::init(SyncLevel::Off), getSyncLevelValues()),
      seed(*this, "seed", llvm::cl::desc("The seed of a trace's random ops"),
           llvm::cl::init(0)) {}

static void addLoweringToLlvm(OpPassManager &passes) {
  passes.addPass(codegen::createInsertChecksPass());
  passes.addPass(cpu::createOutlineKernelsPass());
  addLoweringToScalars(passes);
  passes.addPass(codegen::createLowerMathPass());
  passes.addPass(createConvertMathToFuncs());
  passes.addPass(createSCFToControlFlowPass());
  passes.addPass(createConvertVectorToLLVMPass());
  passes.addPass(createConvertToLLVMPass());
  passes.addPass(createReconcileUnrealizedCastsPass());
  passes.addPass(codegen::createVerifyLoweredPass());
}

void sonde::buildCpuPipeline(OpPassManager &passes,
                             const CpuPipelineOptions &options) {
  trace::CheckHostSyncPassOptions check;
  check.level = options.level;
  passes.addPass(trace::createCheckHostSyncPass(check));
  passes.addPass(createConvertTraceToLinalgPass({options.seed}));
  passes.addPass(createLowerDebugPass());
  addLoweringToLinalg(passes, Target::Cpu);
  addLoweringToBuffers(passes, Target::Cpu);
  addLoweringToLlvm(passes);
}
