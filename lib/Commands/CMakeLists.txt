sonde_add_library(SondeCommands
  Check.cpp
  LoadProgram.cpp
  Report.cpp
  Run.cpp
  LINK SondeExecution SondeReport SondeTargetThunder
  )
