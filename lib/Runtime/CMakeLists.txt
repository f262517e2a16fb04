add_library(sonde_runtime SHARED
  Elements.cpp
  Failure.cpp
  Hit.cpp
  Kernels/Blas.cpp
  Kernels/Contraction.cpp
  Kernels/Threads.cpp
  Session.cpp
  )
target_link_libraries(sonde_runtime PRIVATE
  SondeRecord OpenMP::OpenMP_CXX Threads::Threads ${CMAKE_DL_LIBS})
# The library stays loaded, as it finishes the run when the process exits.
target_link_options(sonde_runtime PRIVATE LINKER:-z,defs LINKER:-z,nodelete
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
set_target_properties(sonde_runtime PROPERTIES
  CXX_VISIBILITY_PRESET hidden SOVERSION 1)
sonde_configure_target(sonde_runtime)
