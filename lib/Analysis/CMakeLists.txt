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
  Flow/Calls.cpp
  Flow/ControlContext.cpp
  Flow/ValueFlow.cpp
  Frames.cpp
  HostSync/Addresses.cpp
  HostSync/Buffers.cpp
  HostSync/Coverage.cpp
  HostSync/Doubts.cpp
  HostSync/Explanations.cpp
  HostSync/HostSync.cpp
  HostSync/HostSyncDiagnostics.cpp
  HostSync/Placement.cpp
  HostSync/PlacementOfBuffers.cpp
  HostSync/ReadUses.cpp
  HostSync/SyncSites.cpp
  HostSync/WaiverIndex.cpp
  HostSync/Waivers.cpp
  Plan/Exits.cpp
  Plan/ForwardLines.cpp
  Plan/PlanJson.cpp
  Plan/Planner.cpp
  Plan/ProbeData.cpp
  Plan/ProbeDescriber.cpp
  Plan/ProbeIdentity.cpp
  Plan/ProbeSources.cpp
  Plan/ProbedOps.cpp
  Plan/Probes.cpp
  Plan/StaleProbes.cpp
  Rules/RuleFile.cpp
  Rules/RuleMatcher.cpp
  Rules/TorchCalls.cpp
  Sequences/ElementTypes.cpp
  Sequences/SequenceAnalysis.cpp
  Yaml.cpp

  LINK SondeSupport SondeTraceDialect
  MLIR_LIBS MLIRAnalysis MLIRAsmParser MLIRLoopLikeInterface MLIRSideEffectInterfaces
    MLIRBufferizationDialect MLIRCallInterfaces
    MLIRControlFlowInterfaces MLIRFunctionInterfaces MLIRIR MLIRLinalgDialect
    MLIRMemRefDialect MLIRTensorDialect MLIRViewLikeInterface
  )
sonde_export(SondeAnalysis Analysis)
