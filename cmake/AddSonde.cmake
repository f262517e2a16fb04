# Helpers that declare Sonde's targets.

# Everything that TableGen writes. Sources may include any of it.
add_custom_target(sonde-generated)

# Gives a target the project's include paths and warnings.
function(sonde_configure_target name)
  target_include_directories(${name}
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
           $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
    PRIVATE ${PROJECT_SOURCE_DIR}/lib ${PROJECT_BINARY_DIR}/lib)
  target_compile_options(${name} PRIVATE
    -Wall -Wextra -Wno-unused-parameter $<$<BOOL:${SONDE_WERROR}>:-Werror>
    $<$<BOOL:${SONDE_ASSERTIONS}>:-UNDEBUG>)
endfunction()

# Makes a target use MLIR. It links the shared libraries only: static archives
# would give the plugin a pass registry that its host cannot see.
function(sonde_use_mlir name)
  sonde_configure_target(${name})
  target_include_directories(${name} SYSTEM PUBLIC
    "$<BUILD_INTERFACE:${LLVM_INCLUDE_DIRS};${MLIR_INCLUDE_DIRS}>")
  target_compile_features(${name} INTERFACE cxx_std_17)
  target_compile_options(${name} PRIVATE
    -fno-exceptions $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)
  target_link_libraries(${name} PUBLIC MLIR LLVM)
  add_dependencies(${name} sonde-generated)
endfunction()

# sonde_add_library(<name> <source>... [LINK <library>...])
function(sonde_add_library name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC ${ARG_LINK})
  sonde_use_mlir(${name})
endfunction()

# sonde_add_tool(<name> <source>... [LINK <library>...])
function(sonde_add_tool name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE ${ARG_LINK})
  sonde_use_mlir(${name})
endfunction()

# sonde_tablegen(<source.td> <output> <mlir-tblgen flag>...)
function(sonde_tablegen source output)
  set(LLVM_TARGET_DEFINITIONS ${source})
  tablegen(MLIR ${output} ${ARGN}
    EXTRA_INCLUDES ${PROJECT_SOURCE_DIR}/include ${MLIR_INCLUDE_DIRS})
  file(RELATIVE_PATH path ${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_BINARY_DIR})
  string(MAKE_C_IDENTIFIER "sonde/${path}/${output}" target)
  add_custom_target(${target} DEPENDS ${TABLEGEN_OUTPUT})
  add_dependencies(sonde-generated ${target})
endfunction()

# Offers a target to other projects as Sonde::<name>, whether they build Sonde
# or find it installed.
function(sonde_export target name)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  set_property(GLOBAL APPEND PROPERTY SONDE_EXPORTS ${target})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL EXECUTABLE)
    add_executable(Sonde::${name} ALIAS ${target})
  else()
    add_library(Sonde::${name} ALIAS ${target})
  endif()
endfunction()

# Keeps sources out of unity builds, as their `using namespace` or their names
# clash with those of their neighbours.
function(sonde_compile_alone)
  set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
