add_library(SondeRecord STATIC
  Array.cpp
  ArrayFile.cpp
  ElementType.cpp
  FolderClaim.cpp
  Header.cpp
  Npy.cpp
  Npz.cpp
  PlanReader.cpp
  Rank.cpp
  Run.cpp
  RunFolder.cpp
  RunJson.cpp
  RunReader.cpp
  RunWriter.cpp
  TableReader.cpp
  $<TARGET_OBJECTS:SondePlainSupport>
  )
target_link_libraries(SondeRecord
  PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> ${CMAKE_DL_LIBS})
target_include_directories(SondeRecord SYSTEM PRIVATE ${libzip_INCLUDE_DIRS})
sonde_configure_target(SondeRecord)
# The CUDA runtime needs only this source.
sonde_compile_alone(Rank.cpp)

# Npz.cpp loads the version of libzip whose headers it is built with.
target_compile_definitions(SondeRecord PRIVATE SONDE_LIBZIP="${SONDE_LIBZIP}")

add_subdirectory(Scans)
