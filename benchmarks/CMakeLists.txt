find_package(benchmark QUIET)
if(NOT benchmark_FOUND)
  message(STATUS "Google Benchmark is missing, so sonde-benchmark is not built")
  return()
endif()

add_executable(sonde-benchmark Probes.cpp)
target_link_libraries(sonde-benchmark PRIVATE
  SondeScans benchmark::benchmark_main sonde_runtime)
sonde_configure_target(sonde-benchmark)
