# Installs a tree that works wherever it is moved.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

get_property(exported GLOBAL PROPERTY SONDE_EXPORTS)
# The exported archives link these, which are private and have no headers here.
foreach(name CommonLowering CpuLowering GpuLowering Record Support)
  set_target_properties(Sonde${name} PROPERTIES EXPORT_NAME _${name})
  list(APPEND exported Sonde${name})
endforeach()
# The Python package takes only what `sonde` needs.
set(tools sonde sonde-opt sonde-translate sonde_cuda sonde_runtime SondeRecord)
list(REMOVE_ITEM exported ${tools})

file(RELATIVE_PATH bin_to_lib
  ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(sonde sonde-opt sonde-translate sonde-lsp-server
  SondeCAPI SondePlugin PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON
  # CMake leaves out a link path that is inside the checkout.
  INSTALL_RPATH ${LLVM_LIBRARY_DIR})
set_target_properties(sonde PROPERTIES
  INSTALL_RPATH "$ORIGIN/${bin_to_lib};${LLVM_LIBRARY_DIR}")
set_target_properties(sonde_bridge PROPERTIES INSTALL_RPATH $ORIGIN)

install(TARGETS ${tools} EXPORT Sonde
  RUNTIME COMPONENT tools
  ARCHIVE COMPONENT tools
  LIBRARY COMPONENT tools NAMELINK_COMPONENT development
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
# `sonde compile` looks for these beside the runtime.
install(TARGETS SondeBlame SondeLaunch SondeMainForCpu SondeMainForCuda
  COMPONENT tools)
install(TARGETS sonde_bridge
  LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT python EXCLUDE_FROM_ALL)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME development)
install(TARGETS ${exported} EXPORT Sonde
  LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ ${PROJECT_BINARY_DIR}/include/ TYPE INCLUDE
  FILES_MATCHING PATTERN *.h PATTERN *.h.inc PATTERN *.td
  PATTERN CMakeFiles EXCLUDE)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md TYPE DOC)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Sonde)
install(EXPORT Sonde FILE SondeTargets.cmake NAMESPACE Sonde::
  DESTINATION ${package})
configure_package_config_file(cmake/SondeConfig.cmake.in
  ${package}/SondeConfig.cmake INSTALL_DESTINATION ${package}
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(${package}/SondeConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/${package}/ DESTINATION ${package})
