cmake_minimum_required(VERSION 3.21)
project(Npu LANGUAGES C CXX)

set(SONDE_GIT_URL "" CACHE STRING "Build Sonde from here, in place of finding it")
set(SONDE_GIT_TAG main CACHE STRING "The branch, tag or commit to build")

if(SONDE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Sonde
    GIT_REPOSITORY ${SONDE_GIT_URL} GIT_TAG ${SONDE_GIT_TAG})
  FetchContent_MakeAvailable(Sonde)
  # Build only the parts that this project links.
  set_property(DIRECTORY ${sonde_SOURCE_DIR} PROPERTY EXCLUDE_FROM_ALL ON)
elseif(NOT TARGET Sonde::TraceTransforms)
  find_package(Sonde 0.1 REQUIRED)
endif()

# Sonde has set MLIR_DIR, unless it was given.
find_package(MLIR REQUIRED CONFIG)
list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)

set(LLVM_TARGET_DEFINITIONS Npu.td)
set(includes EXTRA_INCLUDES ${MLIR_INCLUDE_DIRS} ${SONDE_INCLUDE_DIRS})
tablegen(MLIR NpuDialect.h.inc -gen-dialect-decls -dialect=npu ${includes})
tablegen(MLIR NpuDialect.cpp.inc -gen-dialect-defs -dialect=npu ${includes})
tablegen(MLIR NpuTypes.h.inc -gen-typedef-decls -typedefs-dialect=npu ${includes})
tablegen(MLIR NpuTypes.cpp.inc -gen-typedef-defs -typedefs-dialect=npu ${includes})
tablegen(MLIR NpuOps.h.inc -gen-op-decls ${includes})
tablegen(MLIR NpuOps.cpp.inc -gen-op-defs ${includes})
add_custom_target(npu-generated DEPENDS ${TABLEGEN_OUTPUT})

# The compiler: it checks, probes and lowers a program to LLVM IR.
add_executable(npuc Lowering.cpp Npu.cpp npuc.cpp)
add_dependencies(npuc npu-generated)
target_include_directories(npuc PRIVATE ${PROJECT_BINARY_DIR})
target_link_libraries(npuc PRIVATE Sonde::Conversion Sonde::TraceTransforms)
# Sonde links the shared MLIR if there is one, unless this variable is off.
if(DEFINED MLIR_LINK_MLIR_DYLIB AND NOT MLIR_LINK_MLIR_DYLIB OR NOT TARGET MLIR)
  target_link_libraries(npuc PRIVATE
    MLIRBuiltinToLLVMIRTranslation MLIRLLVMToLLVMIRTranslation MLIRParser
    MLIRReconcileUnrealizedCasts MLIRRegisterAllDialects MLIRRegisterAllExtensions
    MLIRSCFToControlFlow)
endif()

# With SONDE_PASSES_ONLY there is no runtime.
if(NOT TARGET Sonde::Runtime)
  return()
endif()

# An application: it links the compiled program, and registers a callback.
add_custom_command(OUTPUT program.o
  COMMAND npuc ${PROJECT_SOURCE_DIR}/program.mlir -o program.ll
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llc -filetype=obj -relocation-model=pic
          program.ll -o program.o
  DEPENDS npuc program.mlir VERBATIM)
add_executable(app app.c program.o)
target_link_libraries(app PRIVATE Sonde::Runtime)
