sonde_tablegen(Passes.td Passes.h.inc -gen-pass-decls -name GpuStep)

sonde_add_library(SondeGpuLowering
  BufferPool.cpp
  Buffers.cpp
  DeviceModule.cpp
  EmitPtx.cpp
  ExpandConstructors.cpp
  Launch.cpp
  MapLinalg.cpp
  MapLoops.cpp
  MapToThreads.cpp
  MarkTransfers.cpp
  MergeLaunches.cpp
  UseStream.cpp

  LINK SondeCommonLowering
  )
