sonde_add_library(SondeReferencePipelines
  CpuPipeline.cpp
  GpuPipeline.cpp
  Registration.cpp
  Stages.cpp

  LINK SondeConversion SondeCpuCodegen SondeNvptxCodegen
  MLIR_LIBS MLIRAffineToStandard MLIRArithTransforms MLIRBufferizationToMemRef
    MLIRComplexToStandard MLIRControlFlowToSCF MLIRConvertToLLVMPass
    MLIRGPUToGPURuntimeTransforms MLIRGPUTransforms MLIRIR MLIRLinalgTransforms
    MLIRMathToFuncs MLIRMathTransforms MLIRMemRefTransforms MLIRPass
    MLIRReconcileUnrealizedCasts MLIRSCFToControlFlow MLIRSCFTransforms
    MLIRTensorToLinalg MLIRTransforms MLIRVectorToLLVMPass MLIRVectorToSCF
  )
sonde_export(SondeReferencePipelines _ReferencePipelines)
