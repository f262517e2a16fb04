sonde_add_library(SondeSupport Nesting.cpp PastedText.cpp TextFile.cpp)
