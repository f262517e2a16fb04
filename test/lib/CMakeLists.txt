add_subdirectory(Fuzz)

sonde_add_tool(sonde-embed-test EmbedTest.cpp LINK SondeTraceTransforms)

foreach(name Callbacks Clock)
  string(TOLOWER sonde_test_${name} target)
  add_library(${target} MODULE Test${name}.c)
  target_link_libraries(${target} PRIVATE sonde_runtime Threads::Threads)
  sonde_configure_target(${target})
endforeach()

add_library(sonde_test_passes MODULE TestPasses.cpp)
sonde_use_mlir(sonde_test_passes)

add_library(sonde_test_driver MODULE TestCudaDriver.c)
set_target_properties(sonde_test_driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/driver)
sonde_configure_target(sonde_test_driver)

add_executable(sonde-capi-test CApiTest.c)
target_link_libraries(sonde-capi-test PRIVATE Sonde::CAPI)
sonde_configure_target(sonde-capi-test)

add_executable(sonde-run-api-test RunApiTest.c)
target_link_libraries(sonde-run-api-test PRIVATE Sonde::Run)
sonde_configure_target(sonde-run-api-test)

add_library(sonde_test_emulator MODULE TestEmulatedDriver.c)
set_target_properties(sonde_test_emulator PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/emulator)
target_link_libraries(sonde_test_emulator PRIVATE ${CMAKE_DL_LIBS})
target_compile_definitions(sonde_test_emulator PRIVATE _GNU_SOURCE)
sonde_configure_target(sonde_test_emulator)
