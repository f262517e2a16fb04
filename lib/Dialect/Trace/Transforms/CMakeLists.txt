sonde_add_library(SondeTraceTransforms
  AnnotateUnpack.cpp
  AttachHeaders.cpp
  BufferizableOpInterfaceImpl.cpp
  CheckHostSync.cpp
  ExportPlan.cpp
  InlineCalls.cpp
  InsertDebug.cpp
  LostOperands.cpp
  ProbeNames.cpp
  ProbeSelector.cpp
  ReadLifting.cpp
  ReduceHostSync.cpp
  Snapshots.cpp
  StoredHeaders.cpp
  StripDebug.cpp
  WholeLoops.cpp

  LINK SondeAnalysis
  MLIR_LIBS MLIRTransformUtils
    MLIRAnalysis MLIRArithDialect MLIRBufferizationDialect
    MLIRFuncDialect MLIRFunctionInterfaces MLIRIR MLIRLinalgDialect
    MLIRLoopLikeInterface MLIRMemRefDialect MLIRPass MLIRSCFDialect
    MLIRSideEffectInterfaces MLIRTensorDialect MLIRViewLikeInterface
  )
sonde_export(SondeTraceTransforms TraceTransforms)
sonde_compile_alone(BufferizableOpInterfaceImpl.cpp)
