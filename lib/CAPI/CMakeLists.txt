sonde_add_library(SondeCAPI
  Dialect.cpp
  HostSync.cpp
  Passes.cpp
  Thunder.cpp
  LINK SondePipelines SondeTargetThunder
  )
# MLIR's own C API, by file: its target would link a second, static MLIR.
target_link_libraries(SondeCAPI INTERFACE $<TARGET_FILE:MLIRCAPIIR>)
sonde_export(SondeCAPI CAPI)
