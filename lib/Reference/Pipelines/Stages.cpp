//===- Stages.cpp - What the CPU and GPU pipelines share ------------------===//

#include "Reference/Pipelines/Stages.h"
#include "Reference/Codegen/Passes.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/BufferizationToMemRef/BufferizationToMemRef.h"
#include "mlir/Conversion/ComplexToStandard/ComplexToStandard.h"
#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Conversion/TensorToLinalg/TensorToLinalgPass.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace sonde::pipelines;

void sonde::pipelines::addLoweringToLinalg(OpPassManager &passes,
                                           Target target) {
  passes.addPass(codegen::createLowerAggregatesPass({target == Target::Gpu}));
  passes.addPass(codegen::createDropFastMathPass());
  // Affine loops over tensors do not bufferize.
  passes.addPass(createLowerAffinePass());
  passes.addPass(createLiftControlFlowToSCFPass());
  passes.addPass(createConvertElementwiseToLinalgPass());
  passes.addPass(createConvertTensorToLinalgPass());
  passes.addPass(createLinalgGeneralizeNamedOpsPass());
  passes.addPass(codegen::createSeparateProductsPass());
  passes.addPass(codegen::createCheckSizesPass());
  passes.addPass(memref::createResolveRankedShapeTypeResultDimsPass());
  passes.addPass(createCanonicalizerPass());
  passes.addPass(createCSEPass());
  passes.addPass(codegen::createGuardUnusedPass());
  passes.addPass(codegen::createFusePass());
}

void sonde::pipelines::addLoweringToBuffers(OpPassManager &passes,
                                            Target target) {
  passes.addPass(memref::createExpandReallocPass());
  passes.addPass(codegen::createBufferizePass({target == Target::Gpu}));
  passes.addPass(createConvertBufferizationToMemRefPass());
  passes.addPass(memref::createExpandOpsPass());
}

void sonde::pipelines::addLoweringToScalars(OpPassManager &passes) {
  passes.addPass(createConvertLinalgToLoopsPass());
  passes.addPass(createConvertVectorToSCFPass());
  passes.addPass(memref::createExpandStridedMetadataPass());
  passes.addPass(createLowerAffinePass());
  passes.addPass(createConvertComplexToStandardPass());
  passes.addPass(math::createMathExtendToSupportedTypes());
  passes.addPass(arith::createArithEmulateUnsupportedFloats({{"bf16"}, "f32"}));
  passes.addPass(codegen::createPackSignaturesPass());
}
