sonde_add_library(SondeConversion
  DebugToCalls.cpp
  ProbeDescriber.cpp
  ValueLayout.cpp
  LINK SondeTraceTransforms
  )
