# The `sonde` of the Python package, which holds its own MLIR and LLVM.

# Where MLIR has a shared library, its CMake targets for the archives link that
# too. So these name the files, and the linker takes what it needs.
file(GLOB archives ${LLVM_LIBRARY_DIR}/libMLIR*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a)
list(FILTER archives EXCLUDE REGEX "Test|CAPI|Main\\.a|TableGen")
if(NOT archives)
  message(FATAL_ERROR "The Python package needs MLIR's static archives, and "
    "${LLVM_LIBRARY_DIR} has none")
endif()
find_library(SONDE_ZLIB NAMES libz.so.1 REQUIRED)
find_library(SONDE_ZSTD NAMES libzstd.so.1 REQUIRED)

add_library(SondeArchives INTERFACE)
target_link_libraries(SondeArchives INTERFACE
  -Wl,--start-group ${archives} -Wl,--end-group
  -Wl,--as-needed ${SONDE_ZLIB} ${SONDE_ZSTD} ${CMAKE_DL_LIBS} Threads::Threads)
target_link_options(SondeArchives INTERFACE LINKER:--gc-sections -s)
# This puts them after Sonde's own libraries, which all depend on these two.
foreach(name SondeSupport SondeTraceDialect)
  target_link_libraries(${name} INTERFACE $<BUILD_INTERFACE:SondeArchives>)
endforeach()

# One of MLIR's passes registers every back end of LLVM, which would double the
# size. Those that Sonde does not compile for register nothing.
set(unused ${LLVM_TARGETS_TO_BUILD})
list(REMOVE_ITEM unused ${LLVM_NATIVE_ARCH} NVPTX)
set(definitions "")
foreach(target IN LISTS unused)
  foreach(part TargetInfo Target TargetMC AsmParser AsmPrinter)
    string(APPEND definitions "void LLVMInitialize${target}${part}(void) {}\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT UnusedTargets.c CONTENT "@definitions@" @ONLY)

sonde_add_tool(sonde-standalone
  ../sonde/sonde.cpp ${CMAKE_CURRENT_BINARY_DIR}/UnusedTargets.c
  LINK SondeCommands SondeOptTool SondeTranslateTool)
target_compile_definitions(sonde-standalone PRIVATE SONDE_IS_STANDALONE=true)
target_link_options(sonde-standalone PRIVATE LINKER:--disable-new-dtags)
set_target_properties(sonde-standalone PROPERTIES
  SONDE_HAS_OWN_MLIR ON INSTALL_RPATH $ORIGIN/../lib
  OUTPUT_NAME sonde RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(version ${LLVM_VERSION_MAJOR}.${LLVM_VERSION_MINOR})
file(CONFIGURE OUTPUT StandIn.map CONTENT "LLVM_${version} { global: *; };\n")
file(CONFIGURE OUTPUT Empty.c CONTENT "typedef int Nothing;\n")
add_library(SondeStandInLLVM SHARED StandIn.cpp)
add_library(SondeStandInMLIR SHARED ${CMAKE_CURRENT_BINARY_DIR}/Empty.c)
target_link_libraries(SondeStandInLLVM PRIVATE SondeArchives)
target_link_options(SondeStandInLLVM PRIVATE LINKER:-z,defs
  LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/StandIn.map)
foreach(name LLVM MLIR)
  set_target_properties(SondeStandIn${name} PROPERTIES
    SONDE_HAS_OWN_MLIR ON OUTPUT_NAME ${name} SUFFIX .so.${version}
    INSTALL_RPATH $ORIGIN LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
sonde_use_mlir(SondeStandInLLVM)
add_dependencies(sonde-standalone SondeStandInLLVM SondeStandInMLIR sonde_run)
