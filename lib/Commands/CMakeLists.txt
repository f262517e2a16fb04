sonde_add_library(SondeCommands
  Check.cpp
  LoadProgram.cpp
  Run.cpp
  LINK SondeExecution SondeReport SondeTargetThunder
  )
