sonde_add_library(SondeCommands
  Bisect.cpp
  Check.cpp
  Collect.cpp
  Compile.cpp
  Diff.cpp
  Exhaustion.cpp
  LoadProgram.cpp
  Report.cpp
  Run.cpp
  LINK SondeExecution SondeReport SondeTargetThunder
  )
