cmake_minimum_required(VERSION 3.21)
project(Sonde VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "MLIR passes and tools that show what a tensor program does")

option(SONDE_INCLUDE_TESTS "Build the benchmarks, examples and tests"
  ${PROJECT_IS_TOP_LEVEL})
option(SONDE_INSTALL "Add rules to install and package Sonde"
  ${PROJECT_IS_TOP_LEVEL})
option(SONDE_PASSES_ONLY
  "Build only the passes, the plugin and sonde-opt, which need nothing but MLIR")
option(SONDE_WHEEL "Install the native part of the Python package, and no more")
option(SONDE_WERROR "Treat compiler warnings as errors" $ENV{SONDE_WERROR})
option(SONDE_ASSERTIONS "Keep assertions, MLIR's headers' too, in any build type"
  $ENV{SONDE_ASSERTIONS})

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# Only inline functions may be hidden. With g++, hiding everything gives a
# plugin its own copy of each trait's TypeID, and hasTrait() answers false.
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  # Parsing MLIR's headers is most of a build, so sources share that work.
  set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile several sources at once")
  # Assertions name their files. With the checkout left out, copies build alike.
  add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
  find_program(SONDE_CCACHE ccache)
  if(SONDE_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    # With these, pip's copy of the checkout finds the same entries.
    set(CMAKE_CXX_COMPILER_LAUNCHER
      ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
      CCACHE_SLOPPINESS=locale ${SONDE_CCACHE})
  endif()
endif()

# A host that builds MLIR itself sets the variables that its package would.
if(NOT TARGET MLIRIR OR NOT MLIR_INCLUDE_DIRS)
  find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
endif()
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR
    "Sonde needs MLIR 22, but ${MLIR_DIR} holds ${LLVM_PACKAGE_VERSION}")
endif()
if(NOT SONDE_PASSES_ONLY)
  find_package(nlohmann_json 3.9 REQUIRED)
  find_package(OpenMP REQUIRED COMPONENTS CXX)
  find_package(PkgConfig REQUIRED)
  find_package(Threads REQUIRED)
  pkg_check_modules(hwy REQUIRED IMPORTED_TARGET libhwy)
  pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
  pkg_check_modules(libzip REQUIRED libzip)
  file(REAL_PATH ${libzip_LINK_LIBRARIES} libzip_file)
  string(REGEX MATCH "libzip\\.so\\.[0-9]+" SONDE_LIBZIP ${libzip_file})
endif()

list(APPEND CMAKE_MODULE_PATH
  ${PROJECT_SOURCE_DIR}/cmake ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)
include(AddSonde)

# For the TableGen files of a project that builds Sonde as a part.
set(SONDE_INCLUDE_DIRS ${PROJECT_SOURCE_DIR}/include CACHE INTERNAL "")

configure_file(cmake/Version.h.in include/sonde/Version.h)
add_subdirectory(include/sonde)
add_subdirectory(lib)
add_subdirectory(tools)
if(NOT SONDE_PASSES_ONLY)
  add_subdirectory(include/sonde-c)
  add_subdirectory(python)
endif()
if(SONDE_INCLUDE_TESTS AND NOT SONDE_PASSES_ONLY)
  add_subdirectory(benchmarks)
  add_subdirectory(examples)
  add_subdirectory(test)
endif()
if(SONDE_WHEEL)
  include(InstallWheel)
elseif(SONDE_INSTALL)
  include(InstallSonde)
  if(NOT SONDE_PASSES_ONLY)
    include(PackageSonde)
  endif()
endif()
