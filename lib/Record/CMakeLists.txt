add_library(SondeRecord STATIC
  Array.cpp
  ArrayFile.cpp
  FolderClaim.cpp
  Header.cpp
  Npy.cpp
  Npz.cpp
  ProbeTable.cpp
  Rank.cpp
  Run.cpp
  RunFolder.cpp
  RunJson.cpp
  RunReader.cpp
  RunWriter.cpp
  Table.cpp
  TableReader.cpp
  $<TARGET_OBJECTS:SondeReplaceFile>
  )
target_link_libraries(SondeRecord
  PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> ${CMAKE_DL_LIBS})
target_include_directories(SondeRecord SYSTEM PRIVATE ${libzip_INCLUDE_DIRS})
sonde_configure_target(SondeRecord)
# The CUDA runtime needs only this source.
sonde_compile_alone(Rank.cpp)

# Npz.cpp loads the version of libzip whose headers it is built with.
file(REAL_PATH ${libzip_LINK_LIBRARIES} libzip_file)
string(REGEX MATCH "libzip\\.so\\.[0-9]+" libzip_name ${libzip_file})
target_compile_definitions(SondeRecord PRIVATE SONDE_LIBZIP="${libzip_name}")
