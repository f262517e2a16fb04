# What stores and judges hits, wherever they come from.
add_library(SondeRecorder STATIC
  GivenTable.cpp
  Module.cpp
  Probes/Dumper.cpp
  Probes/NanProbe.cpp
  Probes/StepRanges.cpp
  Recorder.cpp
  SeenHit.cpp
  Settings.cpp
  )
target_link_libraries(SondeRecorder PUBLIC SondeBlame SondeScans Threads::Threads)
sonde_configure_target(SondeRecorder)

# Apart, so that an executable for a GPU can do without the library.
add_library(SondeFailure OBJECT Failure.cpp)
sonde_configure_target(SondeFailure)

sonde_add_c_library(sonde_runtime Runtime
  CalledHit.cpp
  Hit.cpp
  Probes/Timer.cpp
  Session.cpp
  Threads.cpp
  )
# With the kernels, so that compiled code links one library.
target_link_libraries(sonde_runtime PRIVATE
  SondeFailure SondeKernels SondeRecorder OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
