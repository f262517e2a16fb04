sonde_tablegen(Passes.td Passes.h.inc -gen-pass-decls -name CommonStep)

sonde_add_library(SondeCommonLowering
  Bufferize.cpp
  DropFastMath.cpp
  FreeBuffers.cpp
  Fuse.cpp
  GuardUnused.cpp
  InsertChecks.cpp
  LowerAggregates.cpp
  LowerMath.cpp
  LowerPacks.cpp
  PackSignatures.cpp
  PrepareTensors.cpp
  ProgramBuffers.cpp
  Rewrites.cpp
  SeparateProducts.cpp
  VerifyLowered.cpp

  LINK SondeAnalysis
  )
