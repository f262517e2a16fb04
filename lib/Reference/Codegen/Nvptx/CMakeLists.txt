sonde_tablegen(Passes.td Passes.h.inc -gen-pass-decls -name GpuStep)

sonde_add_library(SondeNvptxCodegen
  BufferPool.cpp
  Buffers.cpp
  DeviceModule.cpp
  EmitPtx.cpp
  ExpandConstructors.cpp
  Launch.cpp
  MapLinalg.cpp
  MapLoops.cpp
  MapToThreads.cpp
  MarkTransfers.cpp
  MergeLaunches.cpp
  UseStream.cpp

  LINK SondeCodegen
  MLIR_LIBS MLIRAffineDialect MLIRAffineUtils MLIRArithDialect MLIRArithUtils
    MLIRBufferizationDialect MLIRBuiltinToLLVMIRTranslation MLIRCallInterfaces
    MLIRDataLayoutInterfaces MLIRDialectUtils MLIRFuncDialect
    MLIRFunctionInterfaces MLIRGPUDialect MLIRGPUToLLVMIRTranslation
    MLIRGPUToNVVMTransforms MLIRGPUTransforms MLIRIR MLIRLLVMCommonConversion
    MLIRLLVMDialect MLIRLLVMToLLVMIRTranslation MLIRLinalgDialect
    MLIRLinalgTransforms MLIRLinalgUtils MLIRMathToLLVM MLIRMemRefDialect
    MLIRNVVMDialect MLIRNVVMTarget MLIRNVVMToLLVMIRTranslation MLIRParser
    MLIRPass MLIRReconcileUnrealizedCasts MLIRSCFDialect
    MLIRSideEffectInterfaces MLIRTensorDialect MLIRTransformUtils
    MLIRViewLikeInterface
  )
sonde_export(SondeNvptxCodegen _NvptxCodegen)
