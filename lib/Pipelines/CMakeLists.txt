sonde_add_library(SondePipelines
  CpuPipeline.cpp
  GpuPipeline.cpp
  Registration.cpp
  Stages.cpp
  LINK SondeConversion SondeCpuLowering SondeGpuLowering SondeTraceTransforms
  )
sonde_export(SondePipelines Pipelines)
