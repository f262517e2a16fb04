add_library(SondeRecord STATIC ProbeTable.cpp RunFolder.cpp)
target_link_libraries(SondeRecord PRIVATE nlohmann_json::nlohmann_json)
# It is linked into the runtime, which exports its C ABI and nothing else.
set_target_properties(SondeRecord PROPERTIES CXX_VISIBILITY_PRESET hidden)
sonde_configure_target(SondeRecord)
