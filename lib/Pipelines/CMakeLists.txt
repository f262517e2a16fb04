sonde_add_library(SondePipelines
  CpuPipeline.cpp
  Registration.cpp
  LINK SondeConversion SondeCpuLowering SondeTraceTransforms
  )
