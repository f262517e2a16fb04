# `cpack` builds a Debian package.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME sonde)
set(CPACK_PACKAGE_CONTACT "The Sonde authors" CACHE STRING
  "The maintainer of the Debian package")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${LLVM_LIBRARY_DIR})

# dpkg-shlibdeps misses what is loaded at run time, and LLVM behind its link.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "libllvm${LLVM_VERSION_MAJOR}, libopenblas0, libzip4 | libzip5")
# For the plugin, `sonde compile` and find_package(Sonde).
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "mlir-${LLVM_VERSION_MAJOR}-tools, g++")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
  "libmlir-${LLVM_VERSION_MAJOR}-dev, llvm-${LLVM_VERSION_MAJOR}-dev")

include(CPack)
