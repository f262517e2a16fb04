# Apart, so that a benchmark can call them.
add_library(SondeScans STATIC Elements.cpp Probes/Scans.cpp Probes/Statistics.cpp)
target_link_libraries(SondeScans PUBLIC SondeRecord PRIVATE PkgConfig::hwy PkgConfig::xxhash)
# Highway includes a source once more for each instruction set.
set_target_properties(SondeScans PROPERTIES UNITY_BUILD OFF)
sonde_configure_target(SondeScans)

# Apart, so that an executable for a GPU can do without the libraries.
add_library(SondeFailure OBJECT Failure.cpp)
add_library(SondeCuda OBJECT Cuda/Device.cpp Cuda/Driver.cpp Cuda/Wrappers.cpp)

add_library(sonde_cuda SHARED)
target_link_libraries(sonde_cuda PRIVATE SondeCuda SondeFailure SondeRecord ${CMAKE_DL_LIBS})

add_library(sonde_runtime SHARED
  Hit.cpp
  Kernels/Blas.cpp
  Kernels/Contraction.cpp
  Kernels/Threads.cpp
  Probes/Dumper.cpp
  Probes/HitSighting.cpp
  Probes/NanProbe.cpp
  Probes/Timer.cpp
  Recorder.cpp
  Session.cpp
  Settings.cpp
  )
target_link_libraries(sonde_runtime PRIVATE
  SondeBlame SondeFailure SondeScans OpenMP::OpenMP_CXX Threads::Threads ${CMAKE_DL_LIBS})

foreach(name SondeFailure SondeCuda sonde_cuda sonde_runtime)
  set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET hidden)
  sonde_configure_target(${name})
endforeach()
foreach(name sonde_cuda sonde_runtime)
  set_target_properties(${name} PROPERTIES SOVERSION 1)
  # It stays loaded, as it finishes the run when the process exits.
  target_link_options(${name} PRIVATE LINKER:-z,defs LINKER:-z,nodelete
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
endforeach()
sonde_export(sonde_runtime Runtime)
sonde_export(sonde_cuda CudaRuntime)
