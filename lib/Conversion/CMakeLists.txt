sonde_add_library(SondeConversion
  DebugToCalls.cpp
  ValueLayout.cpp
  LINK SondeAnalysis SondeRecord
  )
