add_library(SondeRecord STATIC
  Array.cpp
  ArrayFile.cpp
  Header.cpp
  Npy.cpp
  Npz.cpp
  ProbeTable.cpp
  Run.cpp
  RunFolder.cpp
  RunJson.cpp
  RunReader.cpp
  RunWriter.cpp
  Table.cpp
  TableBlame.cpp
  TableReader.cpp
  TableRun.cpp
  )
target_link_libraries(SondeRecord
  PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> ${CMAKE_DL_LIBS})
target_include_directories(SondeRecord SYSTEM PRIVATE ${libzip_INCLUDE_DIRS})
sonde_configure_target(SondeRecord)
