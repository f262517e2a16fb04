sonde_add_library(SondePipelines
  Registration.cpp
  LINK SondeConversion SondeTraceTransforms
  )
