sonde_add_library(SondeTraceDialect
  Assembly.cpp
  Expressions.cpp
  Locations.cpp
  ProbeName.cpp
  PythonTypes.cpp
  Scope.cpp
  NameStack.cpp
  TraceAttrs.cpp
  TraceBytecode.cpp
  TraceDialect.cpp
  TraceInterfaces.cpp
  TraceOps.cpp
  TraceTypes.cpp
  TrainingStep.cpp
  Variables.cpp

  MLIR_LIBS MLIRFunctionInterfaces MLIRIR
  )
sonde_export(SondeTraceDialect TraceDialect)
