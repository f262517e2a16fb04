# Installs the native part of the Python package. It takes only the C and C++
# libraries from the machine that it ends up on.

install(TARGETS sonde-standalone RUNTIME DESTINATION bin)
install(TARGETS sonde_cuda sonde_run sonde_runtime
    SondeStandInLLVM SondeStandInMLIR
  LIBRARY DESTINATION lib NAMELINK_SKIP)
# `sonde compile` links these.
install(TARGETS SondeBlame SondeLaunch SondeMainForCpu SondeMainForCuda SondeRecord
  ARCHIVE DESTINATION lib)

find_library(SONDE_OPENBLAS NAMES libopenblas.so.0 REQUIRED)
get_target_property(json_folders nlohmann_json::nlohmann_json
  INTERFACE_INCLUDE_DIRECTORIES)
find_file(SONDE_JSON_HEADER nlohmann/json.hpp HINTS ${json_folders} REQUIRED)
install(CODE "
  set(linking [[$<TARGET_FILE:sonde-standalone>;$<TARGET_FILE:sonde_runtime>]])
  set(loaded [[${SONDE_OPENBLAS};${libzip_LIBDIR}/${SONDE_LIBZIP}]]
    [[$<TARGET_FILE:mlir_runner_utils>;$<TARGET_FILE:mlir_c_runner_utils>]]
    [[$<TARGET_FILE:mlir_async_runtime>]])
  set(compiled_in [[${SONDE_JSON_HEADER}]]
    [[$<TARGET_FILE:LLVMSupport>;$<TARGET_FILE:MLIRIR>]])")
install(SCRIPT ${CMAKE_CURRENT_LIST_DIR}/BundleLibraries.cmake)
