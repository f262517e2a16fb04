sonde_add_library(SondeExecution
  Descriptors.cpp
  Entry.cpp
  Executable.cpp
  Heap.cpp
  Inputs.cpp
  Jit.cpp
  MadeInputs.cpp
  MainFunction.cpp
  Progress.cpp
  Reproducer.cpp
  LINK MLIRExecutionEngineShared SondeArrayFile SondePipelines sonde_runtime
  )
set_source_files_properties(Jit.cpp PROPERTIES COMPILE_DEFINITIONS
  "SONDE_RUNNER_UTILS=\"$<TARGET_FILE:mlir_runner_utils>\";SONDE_C_RUNNER_UTILS=\"$<TARGET_FILE:mlir_c_runner_utils>\"")
