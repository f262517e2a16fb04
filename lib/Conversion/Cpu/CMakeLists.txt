sonde_tablegen(Passes.td Passes.h.inc -gen-pass-decls -name CpuStep)

sonde_add_library(SondeCpuLowering
  Kernel.cpp
  LoopNest.cpp
  OutlineKernels.cpp

  LINK SondeCommonLowering
  )
