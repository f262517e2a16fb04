sonde_add_library(SondeOptTool
  Opt.cpp

  LINK SondePipelines
  MLIR_LIBS MLIROptLib MLIRRegisterAllDialects MLIRRegisterAllExtensions
    MLIRRegisterAllPasses
  )
sonde_add_library(SondeTranslateTool
  Translate.cpp

  LINK SondeTargetThunder
  MLIR_LIBS MLIRTranslateLib
  )
