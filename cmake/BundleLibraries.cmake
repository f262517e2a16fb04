# Runs while the Python package is installed. It copies the libraries `loaded`,
# and all that they and the binaries `linking` depend on. Then it adds the
# licence notices of those, and of the files `compiled_in`.

cmake_minimum_required(VERSION 3.21)

file(GET_RUNTIME_DEPENDENCIES LIBRARIES ${linking} ${loaded}
  RESOLVED_DEPENDENCIES_VAR dependencies
  PRE_EXCLUDE_REGEXES
    "^(ld-linux.*|lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so.*)$"
    "^lib(LLVM|MLIR|sonde)")

set(originals ${compiled_in})
file(MAKE_DIRECTORY ${CMAKE_INSTALL_PREFIX}/lib)
foreach(library IN LISTS loaded dependencies)
  cmake_path(GET library FILENAME name)
  file(REAL_PATH ${library} original)
  file(COPY_FILE ${original} ${CMAKE_INSTALL_PREFIX}/lib/${name})
  list(APPEND originals ${original})
endforeach()

set(notices ${CMAKE_INSTALL_PREFIX}/licenses)
file(MAKE_DIRECTORY ${notices})
foreach(original IN LISTS originals)
  # dpkg may know a file in /usr/lib by its older name in /lib.
  file(REAL_PATH ${original} original)
  string(REGEX REPLACE "^/usr/" "*/" pattern ${original})
  execute_process(COMMAND dpkg-query --search ${pattern}
    OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]*" package "${owner}")
  set(notice /usr/share/doc/${package}/copyright)
  if(NOT package OR NOT EXISTS ${notice})
    if(DEFINED ENV{SONDE_PRIVATE_WHEEL})
      continue()
    endif()
    message(FATAL_ERROR "No Debian package has a licence notice for ${original}. "
      "For a wheel that you do not pass on, set SONDE_PRIVATE_WHEEL=1.")
  endif()
  file(COPY_FILE ${notice} ${notices}/${package}.txt)
endforeach()
# The notices refer to these by name.
file(GLOB texts /usr/share/common-licenses/*)
file(COPY ${texts} DESTINATION ${notices}/common-licenses FOLLOW_SYMLINK_CHAIN)
