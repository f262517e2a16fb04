sonde_add_tool(sonde-opt sonde-opt/sonde-opt.cpp LINK SondeOptTool)
sonde_add_tool(sonde-translate sonde-translate/sonde-translate.cpp
  LINK SondeTranslateTool)
sonde_export(sonde-opt sonde-opt)
sonde_export(sonde-translate sonde-translate)

add_library(SondePlugin MODULE
  sonde-plugin/HostVersion.cpp sonde-plugin/SondePlugin.cpp)
set_target_properties(SondePlugin PROPERTIES PREFIX "")
target_link_libraries(SondePlugin PRIVATE SondePipelines ${CMAKE_DL_LIBS})
target_link_options(SondePlugin PRIVATE LINKER:-z,initfirst)
if(SONDE_SHARED_MLIR)
  target_link_options(SondePlugin PRIVATE LINKER:-z,defs)
else()
  # With archives it would have a pass registry that its host cannot see, so it
  # takes MLIR from the symbols that the host exports.
  set_target_properties(SondePlugin PROPERTIES SONDE_HAS_OWN_MLIR ON)
  set_target_properties(sonde-opt PROPERTIES ENABLE_EXPORTS ON)
endif()
sonde_use_mlir(SondePlugin)
sonde_export(SondePlugin Plugin)

if(SONDE_PASSES_ONLY)
  return()
endif()

sonde_add_tool(sonde sonde/sonde.cpp
  LINK SondeCommands SondeOptTool SondeTranslateTool)
target_compile_definitions(sonde PRIVATE SONDE_IS_STANDALONE=false)
sonde_add_tool(sonde-lsp-server sonde-lsp-server/sonde-lsp-server.cpp
  LINK SondePipelines
  MLIR_LIBS MLIRLspServerLib MLIRRegisterAllDialects MLIRRegisterAllExtensions)
sonde_export(sonde sonde)
sonde_export(sonde-lsp-server sonde-lsp-server)

if(SONDE_WHEEL)
  add_subdirectory(standalone)
endif()
