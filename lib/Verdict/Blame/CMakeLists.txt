# The runtime and executables link it, so it uses no MLIR or LLVM.
add_library(SondeBlame STATIC
  Blame.cpp
  History.cpp
  SummarySighting.cpp
  TableBlame.cpp
  TableRun.cpp
  Tracer.cpp
  Trail.cpp
  )
target_link_libraries(SondeBlame PUBLIC SondeRecord)
sonde_configure_target(SondeBlame)
