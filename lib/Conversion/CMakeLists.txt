sonde_add_library(SondeLowerDebug
  DebugToCalls/DebugToCalls.cpp
  DebugToCalls/ValueLayout.cpp
  DebugToLinalg/DebugToLinalg.cpp
  DebugToLinalg/Element.cpp
  DebugToLinalg/Scalars.cpp
  DebugToLinalg/Summary.cpp
  LowerDebug/LowerDebug.cpp
  LowerDebug/TableLowering.cpp
  LowerDebug/Threading.cpp

  LINK SondeTraceTransforms
  MLIR_LIBS MLIRArithDialect MLIRArithUtils MLIRBufferizationDialect
    MLIRComplexDialect MLIRControlFlowInterfaces MLIRDialectUtils
    MLIRFuncDialect MLIRFunctionInterfaces MLIRGPUDialect MLIRIR MLIRLLVMDialect
    MLIRLinalgDialect MLIRLoopLikeInterface MLIRMathDialect MLIRMemRefDialect
    MLIRPass MLIRTensorDialect MLIRVectorDialect
  )
sonde_export(SondeLowerDebug _LowerDebug)

# Everything that sonde/Conversion/Passes.h declares.
add_library(SondeConversion INTERFACE)
target_link_libraries(SondeConversion INTERFACE SondeLowerDebug)
if(NOT SONDE_PASSES_ONLY)
  target_link_libraries(SondeConversion INTERFACE SondeTraceToLinalg)
endif()
sonde_export(SondeConversion Conversion)
