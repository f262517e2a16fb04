sonde_add_tool(sonde sonde/sonde.cpp LINK SondeCommands)
sonde_add_tool(sonde-opt sonde-opt/sonde-opt.cpp LINK SondePipelines)
sonde_add_tool(sonde-translate sonde-translate/sonde-translate.cpp
  LINK SondeTargetThunder)

add_library(SondePlugin MODULE sonde-plugin/SondePlugin.cpp)
set_target_properties(SondePlugin PROPERTIES PREFIX "")
target_link_libraries(SondePlugin PRIVATE SondePipelines)
target_link_options(SondePlugin PRIVATE LINKER:-z,defs)
sonde_use_mlir(SondePlugin)
