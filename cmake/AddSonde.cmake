# Helpers that declare Sonde's targets.

include(SondeMlirLinkage)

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

# Links libraries of MLIR, except into a binary with the property
# SONDE_HAS_OWN_MLIR. SondeConfig.cmake links them for an installed target.
function(sonde_link_from_host name)
  set(wanted "$<NOT:$<BOOL:$<TARGET_PROPERTY:SONDE_HAS_OWN_MLIR>>>")
  foreach(library IN LISTS ARGN)
    target_link_libraries(${name} PUBLIC
      "$<BUILD_INTERFACE:$<${wanted}:${library}>>")
  endforeach()
endfunction()

# sonde_use_mlir(<target> [<component library of MLIR>...])
function(sonde_use_mlir name)
  sonde_configure_target(${name})
  target_include_directories(${name} SYSTEM PUBLIC
    "$<BUILD_INTERFACE:${LLVM_INCLUDE_DIRS};${MLIR_INCLUDE_DIRS}>")
  target_compile_features(${name} INTERFACE cxx_std_17)
  target_compile_options(${name} PRIVATE
    -fno-exceptions $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)
  sonde_choose_mlir_libraries(libraries ${ARGN})
  sonde_link_from_host(${name} ${libraries})
  set_target_properties(${name} PROPERTIES
    SONDE_MLIR_LIBS "${ARGN}" EXPORT_PROPERTIES SONDE_MLIR_LIBS)
  add_dependencies(${name} sonde-generated)
endfunction()

# sonde_add_library(<name> <source>... [LINK <library>...]
#   [MLIR_LIBS <component library>...])
function(sonde_add_library name)
  cmake_parse_arguments(ARG "" "" "LINK;MLIR_LIBS" ${ARGN})
  add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC ${ARG_LINK})
  sonde_use_mlir(${name} ${ARG_MLIR_LIBS})
endfunction()

# sonde_add_tool(<name> <source>... [LINK <library>...]
#   [MLIR_LIBS <component library>...])
function(sonde_add_tool name)
  cmake_parse_arguments(ARG "" "" "LINK;MLIR_LIBS" ${ARGN})
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE ${ARG_LINK})
  sonde_use_mlir(${name} ${ARG_MLIR_LIBS})
endfunction()

# sonde_add_c_library(<name> <exported name> <source>...) declares a shared
# library that shows only C functions, and uses no MLIR.
function(sonde_add_c_library name exported)
  add_library(${name} SHARED ${ARGN})
  sonde_configure_target(${name})
  set_target_properties(${name} PROPERTIES
    CXX_VISIBILITY_PRESET hidden SOVERSION 1 INSTALL_RPATH $ORIGIN)
  # It stays loaded, as it may finish a run when the process exits. With the old
  # kind of path, what it loads finds its own dependencies beside it too.
  target_link_options(${name} PRIVATE LINKER:-z,defs LINKER:-z,nodelete
    LINKER:--disable-new-dtags
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/Exports.map)
  sonde_export(${name} ${exported})
endfunction()

# sonde_tablegen(<source.td> <output> <mlir-tblgen flag>...)
function(sonde_tablegen source output)
  set(LLVM_TARGET_DEFINITIONS ${source})
  if(SONDE_PASSES_ONLY)
    list(APPEND ARGN -DSONDE_PASSES_ONLY)
  endif()
  tablegen(MLIR ${output} ${ARGN}
    EXTRA_INCLUDES ${PROJECT_SOURCE_DIR}/include ${MLIR_INCLUDE_DIRS})
  file(RELATIVE_PATH path ${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_BINARY_DIR})
  string(MAKE_C_IDENTIFIER "sonde/${path}/${output}" target)
  add_custom_target(${target} DEPENDS ${TABLEGEN_OUTPUT})
  add_dependencies(sonde-generated ${target})
endfunction()

# Offers a target to other projects as Sonde::<name>, whether they build Sonde
# or find it installed. A name that starts with `_` is only for others to link.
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
