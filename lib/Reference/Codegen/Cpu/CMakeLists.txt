sonde_tablegen(Passes.td Passes.h.inc -gen-pass-decls -name CpuStep)

sonde_add_library(SondeCpuCodegen
  Kernel.cpp
  LoopNest.cpp
  OutlineKernels.cpp

  LINK SondeCodegen
  MLIR_LIBS MLIRArithDialect MLIRArithUtils MLIRDialectUtils
    MLIRFunctionInterfaces MLIRIR MLIRLLVMCommonConversion MLIRLLVMDialect
    MLIRLinalgDialect MLIRMemRefDialect MLIRPass MLIRSCFDialect
    MLIRSideEffectInterfaces MLIRTransformUtils MLIRViewLikeInterface
  )
sonde_export(SondeCpuCodegen _CpuCodegen)
