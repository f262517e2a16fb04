# Apart, so that an executable for a GPU can do without Highway.
add_library(SondeScans STATIC Elements.cpp Scans.cpp Summarize.cpp)
target_link_libraries(SondeScans
  PUBLIC SondeRecord PRIVATE PkgConfig::hwy PkgConfig::xxhash)
# Highway includes a source once more for each instruction set.
set_target_properties(SondeScans PROPERTIES UNITY_BUILD OFF)
sonde_configure_target(SondeScans)
