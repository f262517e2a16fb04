sonde_add_library(SondeDiff
  Compare.cpp
  Diff.cpp
  Graph.cpp
  LineUpByFlow.cpp
  LineUpByOrder.cpp
  Partners.cpp
  Results.cpp
  StableHloRun.cpp
  Tolerance.cpp

  LINK SondeScans SondeSupport
  MLIR_LIBS MLIRSupport
  )
