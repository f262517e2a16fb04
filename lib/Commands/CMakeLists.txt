sonde_add_library(SondeCommands
  Bisect.cpp
  Check.cpp
  Collect.cpp
  Compile.cpp
  DefaultProbes.cpp
  Diff.cpp
  LoadProgram.cpp
  PastedMlir.cpp
  Report.cpp
  Run.cpp
  Workspace.cpp
  LINK SondeExecution SondeReport SondeTargetThunder
  )
