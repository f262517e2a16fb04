# Beside a shared MLIR it has to be shared. The archives of MLIR's C API hide the
# TypeIDs of traits, and in one link with them Sonde's copies would be hidden
# too.
set(sources Dialect.cpp HostSync.cpp Passes.cpp Thunder.cpp)
if(SONDE_SHARED_MLIR)
  add_library(SondeCAPI SHARED ${sources})
  set_target_properties(SondeCAPI PROPERTIES SOVERSION 1)
  target_link_options(SondeCAPI PRIVATE LINKER:-z,defs)
  # By file, as its target would link a second, static MLIR.
  target_link_libraries(SondeCAPI INTERFACE $<TARGET_FILE:MLIRCAPIIR>)
else()
  add_library(SondeCAPI STATIC ${sources})
endif()
target_link_libraries(SondeCAPI
  PRIVATE SondePipelines SondeTargetThunder INTERFACE stdc++ m)
sonde_use_mlir(SondeCAPI MLIRCAPIIR)
sonde_export(SondeCAPI CAPI)

# Apart, as a fuzzer links its sanitizers statically.
add_library(SondeRunApi OBJECT Run.cpp Values.cpp)
target_link_libraries(SondeRunApi PUBLIC SondeRecorder)
sonde_configure_target(SondeRunApi)
set_target_properties(SondeRunApi PROPERTIES CXX_VISIBILITY_PRESET hidden)

sonde_add_c_library(sonde_run Run)
target_link_libraries(sonde_run PRIVATE SondeRunApi)
