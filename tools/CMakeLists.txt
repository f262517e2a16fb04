sonde_add_tool(sonde-translate sonde-translate/sonde-translate.cpp
  LINK SondeTargetThunder)
