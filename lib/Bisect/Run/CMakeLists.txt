sonde_add_library(SondeBisectRun
  Child.cpp
  CommandRunner.cpp
  CompiledStage.cpp
  Convention.cpp
  Garbage.cpp
  GuardedHeap.cpp
  JitRunner.cpp
  Lowering.cpp

  LINK SondeExecution
  MLIR_LIBS MLIRBuiltinToLLVMIRTranslation MLIRExecutionEngineUtils MLIRIR
    MLIRLLVMToLLVMIRTranslation MLIROpenMPToLLVMIRTranslation MLIRParser
    MLIRPass MLIRRegisterAllPasses MLIRTensorDialect
  )
sonde_compile_alone(Garbage.cpp)
set_target_properties(SondeBisectRun PROPERTIES UNITY_BUILD OFF) #TMP
target_compile_options(SondeBisectRun PRIVATE -O0) #TMP
