# It has to be shared. The archives of MLIR's C API hide the TypeIDs of traits,
# and in one link with them Sonde's copies would be hidden too.
add_library(SondeCAPI SHARED Dialect.cpp HostSync.cpp Passes.cpp Thunder.cpp)
set_target_properties(SondeCAPI PROPERTIES SOVERSION 1)
target_link_options(SondeCAPI PRIVATE LINKER:-z,defs)
target_link_libraries(SondeCAPI
  PRIVATE SondePipelines SondeTargetThunder
  # By file, as its target would link a second, static MLIR.
  INTERFACE $<TARGET_FILE:MLIRCAPIIR> stdc++ m)
sonde_use_mlir(SondeCAPI)
sonde_export(SondeCAPI CAPI)
