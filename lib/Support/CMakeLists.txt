# SondeRecord holds this too, and may not depend on MLIR.
add_library(SondeReplaceFile OBJECT ReplaceFile.cpp)
sonde_configure_target(SondeReplaceFile)

sonde_add_library(SondeSupport
  DiagnosticPrinter.cpp
  Exhaustion.cpp
  Filter.cpp
  Nesting.cpp
  SourceLines.cpp
  SymbolUsers.cpp
  TextFile.cpp
  $<TARGET_OBJECTS:SondeReplaceFile>
  )
