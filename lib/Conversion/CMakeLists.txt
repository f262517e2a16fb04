sonde_add_library(SondeLowerDebug
  DebugToCalls/DebugToCalls.cpp
  DebugToCalls/ValueLayout.cpp
  DebugToLinalg/DebugToLinalg.cpp
  DebugToLinalg/Element.cpp
  DebugToLinalg/Scalars.cpp
  DebugToLinalg/Summary.cpp
  DebugToStablehlo/DebugToStablehlo.cpp
  DebugToStablehlo/HloBuilder.cpp
  DebugToStablehlo/Shards.cpp
  DebugToStablehlo/Summarizer.cpp
  LowerDebug/LoopConditions.cpp
  LowerDebug/LowerDebug.cpp
  LowerDebug/TableLowering.cpp
  LowerDebug/Threading.cpp

  LINK SondeTraceTransforms
  MLIR_LIBS MLIRArithDialect MLIRArithUtils MLIRBufferizationDialect
    MLIRComplexDialect MLIRControlFlowInterfaces MLIRDialectUtils
    MLIRFuncDialect MLIRFunctionInterfaces MLIRGPUDialect MLIRIR MLIRLLVMDialect
    MLIRLinalgDialect MLIRLoopLikeInterface MLIRMathDialect MLIRMemRefDialect
    MLIRAsmParser MLIRPass MLIRTensorDialect MLIRTransformUtils
    MLIRVectorDialect
  )
sonde_export(SondeLowerDebug _LowerDebug)

# Everything that sonde/Conversion/Passes.h declares.
add_library(SondeConversion INTERFACE)
target_link_libraries(SondeConversion INTERFACE SondeLowerDebug)
if(NOT SONDE_PASSES_ONLY)
  target_link_libraries(SondeConversion INTERFACE SondeTraceToLinalg)
endif()
sonde_export(SondeConversion Conversion)
