//===- CpuPipeline.cpp - Lowers programs to LLVM for the CPU --------------===//

#include "Analysis/HostSyncFlags.h"
#include "Conversion/Cpu/Passes.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/BufferizationToMemRef/BufferizationToMemRef.h"
#include "mlir/Conversion/ComplexToStandard/ComplexToStandard.h"
#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Conversion/ConvertToLLVM/ToLLVMPass.h"
#include "mlir/Conversion/MathToFuncs/MathToFuncs.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/TensorToLinalg/TensorToLinalgPass.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVMPass.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"
#include "sonde/Conversion/Passes.h"
#include "sonde/Dialect/Trace/Transforms/Passes.h"
#include "sonde/Pipelines/Pipelines.h"

using namespace mlir;
using namespace sonde;

CpuPipelineOptions::CpuPipelineOptions()
    : level(*this, "level", llvm::cl::desc("What to do about a host sync"),
            llvm::cl::init(SyncLevel::Off), getSyncLevelValues()),
      seed(*this, "seed", llvm::cl::desc("The seed of a trace's random ops"),
           llvm::cl::init(0)) {}

static void addLoweringToLinalg(OpPassManager &passes) {
  passes.addPass(cpu::createLowerAggregatesPass());
  // Affine loops over tensors do not bufferize.
  passes.addPass(createLowerAffinePass());
  passes.addPass(createLiftControlFlowToSCFPass());
  passes.addPass(createConvertElementwiseToLinalgPass());
  passes.addPass(createConvertTensorToLinalgPass());
  passes.addPass(createLinalgGeneralizeNamedOpsPass());
}

static void addLoweringToBuffers(OpPassManager &passes) {
  passes.addPass(cpu::createCheckSizesPass());
  passes.addPass(memref::createResolveRankedShapeTypeResultDimsPass());
  passes.addPass(createCanonicalizerPass());
  passes.addPass(createCSEPass());
  passes.addPass(cpu::createFusePass());
  passes.addPass(cpu::createBufferizePass());
  passes.addPass(memref::createExpandReallocPass());
  passes.addPass(createConvertBufferizationToMemRefPass());
}

static void addLoweringToLlvm(OpPassManager &passes) {
  passes.addPass(memref::createExpandOpsPass());
  passes.addPass(cpu::createInsertChecksPass());
  passes.addPass(cpu::createOutlineKernelsPass());
  passes.addPass(createConvertLinalgToLoopsPass());
  passes.addPass(createConvertVectorToSCFPass());
  passes.addPass(memref::createExpandStridedMetadataPass());
  passes.addPass(createLowerAffinePass());
  passes.addPass(createConvertComplexToStandardPass());
  passes.addPass(math::createMathExtendToSupportedTypes());
  passes.addPass(arith::createArithEmulateUnsupportedFloats({{"bf16"}, "f32"}));
  passes.addPass(cpu::createLowerMathPass());
  passes.addPass(createConvertMathToFuncs());
  passes.addPass(createSCFToControlFlowPass());
  passes.addPass(createConvertVectorToLLVMPass());
  passes.addPass(createConvertToLLVMPass());
  passes.addPass(createReconcileUnrealizedCastsPass());
  passes.addPass(cpu::createVerifyLoweredPass());
}

void sonde::buildCpuPipeline(OpPassManager &passes,
                             const CpuPipelineOptions &options) {
  trace::CheckHostSyncPassOptions check;
  check.level = options.level;
  passes.addPass(trace::createCheckHostSyncPass(check));
  passes.addPass(createConvertTraceToLinalgPass({options.seed}));
  passes.addPass(createLowerDebugPass());
  addLoweringToLinalg(passes);
  addLoweringToBuffers(passes);
  addLoweringToLlvm(passes);
}
