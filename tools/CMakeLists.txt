sonde_add_tool(sonde sonde/sonde.cpp LINK SondeCommands)
sonde_add_tool(sonde-opt sonde-opt/sonde-opt.cpp LINK SondePipelines)
sonde_add_tool(sonde-translate sonde-translate/sonde-translate.cpp
  LINK SondeTargetThunder)
sonde_add_tool(sonde-lsp-server sonde-lsp-server/sonde-lsp-server.cpp
  LINK SondePipelines)
foreach(name sonde sonde-opt sonde-translate sonde-lsp-server)
  sonde_export(${name} ${name})
endforeach()

add_library(SondePlugin MODULE
  sonde-plugin/HostVersion.cpp sonde-plugin/SondePlugin.cpp)
set_target_properties(SondePlugin PROPERTIES PREFIX "")
target_link_libraries(SondePlugin PRIVATE SondePipelines ${CMAKE_DL_LIBS})
target_link_options(SondePlugin PRIVATE LINKER:-z,defs LINKER:-z,initfirst)
sonde_use_mlir(SondePlugin)
sonde_export(SondePlugin Plugin)
