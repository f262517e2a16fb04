sonde_add_library(SondeTargetThunder
  Comments.cpp
  Export.cpp
  ExprParser.cpp
  Import.cpp
  Lexer.cpp
  Link.cpp
  Names.cpp
  Parser.cpp
  Pasted.cpp
  PythonPrinter.cpp
  Registration.cpp
  ResultTypes.cpp
  Scope.cpp
  Source.cpp
  TypeText.cpp

  LINK SondeSupport SondeTraceDialect
  MLIR_LIBS MLIRFuncDialect MLIRFunctionInterfaces MLIRIR
    MLIRRegisterAllDialects MLIRTranslateLib
  )
sonde_export(SondeTargetThunder TargetThunder)
sonde_compile_alone(Lexer.cpp)
