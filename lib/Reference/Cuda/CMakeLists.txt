# Apart, so that an executable can do without the library.
add_library(SondeCuda OBJECT Device.cpp Driver.cpp Wrappers.cpp)
sonde_configure_target(SondeCuda)

sonde_add_c_library(sonde_cuda CudaRuntime)
target_link_libraries(sonde_cuda PRIVATE
  SondeCuda SondeFailure SondeRecord ${CMAKE_DL_LIBS})
