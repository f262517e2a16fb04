# The rules are compiled in, so that the plugin needs no files beside it.
file(GLOB rule_files CONFIGURE_DEPENDS Rules/*.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${rule_files})
set(SONDE_BUILTIN_RULES "")
foreach(path IN LISTS rule_files)
  cmake_path(GET path FILENAME name)
  file(READ ${path} text)
  string(APPEND SONDE_BUILTIN_RULES "{\"${name}\", R\"yaml(${text})yaml\"},\n")
endforeach()
file(CONFIGURE OUTPUT BuiltinRules.inc CONTENT "@SONDE_BUILTIN_RULES@" @ONLY)

sonde_add_library(SondeAnalysis
  Calls.cpp
  ControlContext.cpp
  ElementTypes.cpp
  Explanations.cpp
  Frames.cpp
  HostSync.cpp
  HostSyncDiagnostics.cpp
  Placement.cpp
  Probes.cpp
  ReadUses.cpp
  RuleFile.cpp
  RuleMatcher.cpp
  SequenceAnalysis.cpp
  SyncSites.cpp
  ValueFlow.cpp
  WaiverIndex.cpp
  Waivers.cpp
  Yaml.cpp
  LINK SondeSupport SondeTraceDialect
  )
sonde_export(SondeAnalysis Analysis)
