add_library(SondeRecord STATIC
  Array.cpp
  Npy.cpp
  ProbeTable.cpp
  Run.cpp
  RunFolder.cpp
  RunJson.cpp
  RunReader.cpp
  RunWriter.cpp
  )
target_link_libraries(SondeRecord PRIVATE nlohmann_json::nlohmann_json)
sonde_configure_target(SondeRecord)

# Apart, so that the runtime and the plugin do not link libzip.
add_library(SondeArrayFile STATIC ArrayFile.cpp)
target_link_libraries(SondeArrayFile
  PRIVATE SondeRecord nlohmann_json::nlohmann_json PkgConfig::libzip)
sonde_configure_target(SondeArrayFile)
