sonde_tablegen(Passes.td Passes.h.inc -gen-pass-decls)

sonde_add_library(SondeCpuLowering
  Bufferize.cpp
  FreeBuffers.cpp
  Fuse.cpp
  InsertChecks.cpp
  Kernel.cpp
  LoopNest.cpp
  LowerAggregates.cpp
  LowerMath.cpp
  OutlineKernels.cpp
  PrepareTensors.cpp
  VerifyLowered.cpp
  LINK SondeAnalysis
  )
