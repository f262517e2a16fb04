add_library(SondeRecord STATIC ProbeTable.cpp RunFolder.cpp)
target_link_libraries(SondeRecord PRIVATE nlohmann_json::nlohmann_json)
sonde_configure_target(SondeRecord)
