# Apart, so that a benchmark can call them.
add_library(SondeScans STATIC Elements.cpp Probes/Scans.cpp Probes/Statistics.cpp)
target_link_libraries(SondeScans PUBLIC SondeRecord PRIVATE PkgConfig::hwy PkgConfig::xxhash)
sonde_configure_target(SondeScans)

add_library(sonde_runtime SHARED
  Failure.cpp
  Hit.cpp
  Kernels/Blas.cpp
  Kernels/Contraction.cpp
  Kernels/Threads.cpp
  Probes/Dumper.cpp
  Probes/Infinities.cpp
  Probes/NanBlame.cpp
  Probes/Specials.cpp
  Probes/Timer.cpp
  Recorder.cpp
  Session.cpp
  Settings.cpp
  )
target_link_libraries(sonde_runtime PRIVATE
  SondeScans OpenMP::OpenMP_CXX Threads::Threads ${CMAKE_DL_LIBS})
# The library stays loaded, as it finishes the run when the process exits.
target_link_options(sonde_runtime PRIVATE LINKER:-z,defs LINKER:-z,nodelete
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
set_target_properties(sonde_runtime PROPERTIES
  CXX_VISIBILITY_PRESET hidden SOVERSION 1)
sonde_configure_target(sonde_runtime)
