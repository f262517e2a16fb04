sonde_tablegen(Passes.td Passes.h.inc -gen-pass-decls)

sonde_add_library(SondeCommonLowering
  Bufferize.cpp
  FreeBuffers.cpp
  Fuse.cpp
  InsertChecks.cpp
  LowerAggregates.cpp
  LowerMath.cpp
  PrepareTensors.cpp
  Rewrites.cpp
  VerifyLowered.cpp

  LINK SondeAnalysis
  )
