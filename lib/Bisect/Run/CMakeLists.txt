sonde_add_library(SondeBisectRun
  Child.cpp
  CommandRunner.cpp
  CompiledStage.cpp
  Convention.cpp
  Garbage.cpp
  GuardedHeap.cpp
  JitRunner.cpp
  LeewayAnalysis.cpp
  Literal.cpp
  Lowering.cpp
  PrintMarks.cpp

  LINK SondeExecution
  MLIR_LIBS MLIRArithDialect MLIRBufferizationDialect
    MLIRBuiltinToLLVMIRTranslation MLIRExecutionEngineUtils MLIRIR
    MLIRLinalgDialect MLIRLLVMDialect
    MLIRLLVMToLLVMIRTranslation MLIROpenMPToLLVMIRTranslation MLIRParser
    MLIRPass MLIRRegisterAllPasses MLIRTensorDialect MLIRUBDialect
  )
sonde_compile_alone(Garbage.cpp)
