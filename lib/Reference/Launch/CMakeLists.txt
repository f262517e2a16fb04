# `sonde compile` links these into executables, so they use no MLIR or LLVM.
add_library(SondeLaunch STATIC
  Descriptors.cpp
  Flags.cpp
  Heap.cpp
  Inputs.cpp
  MadeInputs.cpp
  Numbers.cpp
  Program.cpp
  Signature.cpp
  )
target_link_libraries(SondeLaunch
  PUBLIC SondeBlame PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(SondeLaunch SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})

add_library(SondeMainForCpu STATIC CpuMain.cpp Main.cpp)
add_library(SondeMainForCuda STATIC
  CudaMain.cpp Main.cpp $<TARGET_OBJECTS:SondeCuda> $<TARGET_OBJECTS:SondeFailure>)

foreach(name SondeLaunch SondeMainForCpu SondeMainForCuda)
  sonde_configure_target(${name})
endforeach()
