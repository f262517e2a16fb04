sonde_add_library(SondeSupport Nesting.cpp TextFile.cpp)
