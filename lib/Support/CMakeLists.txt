sonde_add_library(SondeSupport TextFile.cpp)
