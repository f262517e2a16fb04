sonde_add_library(SondeCommands
  Check.cpp
  LoadProgram.cpp
  LINK SondePipelines SondeReport SondeTargetThunder
  )
