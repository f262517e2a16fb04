# SondeRecord holds these too, and may not depend on MLIR.
add_library(SondePlainSupport OBJECT Glob.cpp ReplaceFile.cpp)
sonde_configure_target(SondePlainSupport)

sonde_add_library(SondeSupport
  DiagnosticPrinter.cpp
  Exhaustion.cpp
  Filter.cpp
  Nesting.cpp
  Rewrites.cpp
  SourceLines.cpp
  SymbolUsers.cpp
  TextFile.cpp
  $<TARGET_OBJECTS:SondePlainSupport>

  MLIR_LIBS MLIRBytecodeReader MLIRFuncDialect MLIRIR
  )
sonde_export(SondeSupport _Support)
