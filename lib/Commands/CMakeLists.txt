sonde_add_library(SondeCommands
  Bisect.cpp
  Check.cpp
  Collect.cpp
  Compile.cpp
  DefaultProbes.cpp
  Diff.cpp
  GenericForm.cpp
  LoadProgram.cpp
  LoggedStages.cpp
  Stages.cpp
  PastedMlir.cpp
  Report.cpp
  Run.cpp
  Workspace.cpp

  LINK SondeBisect SondeExecution SondeTargetThunder
  MLIR_LIBS MLIRBytecodeReader MLIRFuncDialect MLIRFunctionInterfaces MLIRIR
    MLIRParser MLIRPass MLIRRegisterAllDialects MLIRRegisterAllExtensions
  )
