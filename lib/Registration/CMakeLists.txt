sonde_add_library(SondePipelines
  Registration.cpp
  StandIns.cpp

  LINK SondeConversion SondeTraceTransforms
  MLIR_LIBS MLIRIR MLIRPass
  )
if(SONDE_PASSES_ONLY)
  target_compile_definitions(SondePipelines PRIVATE SONDE_PASSES_ONLY)
else()
  target_link_libraries(SondePipelines PUBLIC SondeReferencePipelines)
endif()
sonde_export(SondePipelines Pipelines)
