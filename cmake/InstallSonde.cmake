# Installs a tree that works wherever it is moved.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

get_property(exported GLOBAL PROPERTY SONDE_EXPORTS)
file(RELATIVE_PATH bin_to_lib
  ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
foreach(name sonde sonde-opt sonde-translate sonde-lsp-server SondeCAPI SondePlugin)
  if(TARGET ${name})
    set_target_properties(${name} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON
      # CMake leaves out a link path that is inside the checkout.
      INSTALL_RPATH "$ORIGIN/${bin_to_lib};${LLVM_LIBRARY_DIR}")
  endif()
endforeach()

install(TARGETS ${exported} EXPORT Sonde
  LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(NOT SONDE_PASSES_ONLY)
  # `sonde compile` looks for these beside the runtime.
  install(TARGETS SondeBlame SondeLaunch SondeMainForCpu SondeMainForCuda SondeRecord)
endif()
set(unbuilt "^$")
if(SONDE_PASSES_ONLY)
  set(unbuilt "/(sonde-c|sonde/Runtime|Pipelines\\.h)$")
endif()
install(DIRECTORY include/ ${PROJECT_BINARY_DIR}/include/ TYPE INCLUDE
  FILES_MATCHING PATTERN *.h PATTERN *.h.inc PATTERN *.td
  PATTERN CMakeFiles EXCLUDE REGEX ${unbuilt} EXCLUDE)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md TYPE DOC)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Sonde)
install(EXPORT Sonde FILE SondeTargets.cmake NAMESPACE Sonde::
  DESTINATION ${package})
install(FILES cmake/SondeMlirLinkage.cmake DESTINATION ${package})
foreach(target IN LISTS exported)
  get_target_property(components ${target} SONDE_MLIR_LIBS)
  get_target_property(type ${target} TYPE)
  if(components AND type MATCHES "^(STATIC|SHARED)_LIBRARY$")
    get_target_property(name ${target} EXPORT_NAME)
    list(APPEND SONDE_MLIR_USERS Sonde::${name})
  endif()
endforeach()
configure_package_config_file(cmake/SondeConfig.cmake.in
  ${package}/SondeConfig.cmake INSTALL_DESTINATION ${package}
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(${package}/SondeConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/${package}/ DESTINATION ${package})
